package system

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// cronMarker is Ansible's, so that either tool finds the other's jobs.
const cronMarker = "#Ansible: "

func cronModule() *module.Module {
	return &module.Module{
		Names: []string{"cron"}, Run: runCron,
		Params: append(flags("backup", "disabled", "env"), presence(), module.Param{Name: "name", Required: true},
			module.Param{Name: "user"}, module.Param{Name: "job value"}, module.Param{Name: "cron_file"}, module.Param{Name: "insertafter"}, module.Param{Name: "insertbefore"},
			module.Param{Name: "minute", Default: "*"}, module.Param{Name: "hour", Default: "*"}, module.Param{Name: "day dom", Default: "*"},
			module.Param{Name: "month", Default: "*"}, module.Param{Name: "weekday dow", Default: "*"},
			module.Param{Name: "special_time", Choices: []string{"reboot", "yearly", "annually", "monthly", "weekly", "daily", "hourly"}}),
	}
}

// cronLine returns the job's or the variable's, or nothing for one that is to be absent.
func cronLine(c *module.Call) (line string, err error) {
	when := strings.Join([]string{c.String("minute"), c.String("hour"), c.String("day"), c.String("month"), c.String("weekday")}, " ")
	name, job, anchor := c.String("name"), strings.Trim(c.String("job"), "\r\n"), c.String("insertafter")+c.String("insertbefore")
	switch {
	case strings.ContainsAny(name+job+when+c.String("user"), "\r\n"):
		return "", errors.New("a crontab's entry cannot have a line break")
	case c.Args.Has("special_time") && when != "* * * * *":
		return "", errors.New("special_time cannot be given with a minute, an hour, a day, a month or a weekday")
	case anchor != "" && (!c.Bool("env") || c.Args.Has("insertafter") == c.Args.Has("insertbefore")):
		return "", errors.New("either insertafter or insertbefore may be given, and only with env")
	case c.Bool("env") && strings.ContainsAny(name, " ="):
		return "", fmt.Errorf("%q is no name for a variable", name)
	case c.String("state") == "absent":
		return "", nil
	case !c.Args.Has("job"):
		return "", errors.New("a job or a value is needed for state=present")
	case c.Bool("env"):
		return name + `="` + job + `"`, nil
	case c.String("cron_file") != "" && c.String("user") == "":
		return "", errors.New("a job in a cron_file needs a user")
	case c.Args.Has("special_time"):
		when = "@" + c.String("special_time")
	}
	if c.String("cron_file") != "" {
		when += " " + c.String("user")
	}
	return map[bool]string{true: "#"}[c.Bool("disabled")] + when + " " + job, nil
}

func withJob(all []string, name, line string) []string {
	marker := cronMarker + name
	switch i, bare := slices.Index(all, marker), slices.Index(all, line); {
	case i >= 0 && line == "":
		return slices.Delete(all, i, jobEnd(all, i))
	case i >= 0:
		return slices.Replace(all, i+1, jobEnd(all, i), line)
	case line == "":
		return all
	case bare == 0 || bare > 0 && !strings.HasPrefix(all[bare-1], cronMarker):
		return slices.Insert(all, bare, marker)
	}
	return append(all, marker, line)
}

// jobEnd minds a marker whose job somebody has deleted.
func jobEnd(all []string, marker int) int {
	if marker+1 == len(all) || strings.HasPrefix(all[marker+1], cronMarker) {
		return marker + 1
	}
	return marker + 2
}

func withVariable(c *module.Call, all []string, line string) ([]string, error) {
	declares := func(name string) func(string) bool {
		return func(line string) bool { return strings.HasPrefix(line, name+"=") }
	}
	anchor := c.String("insertafter") + c.String("insertbefore")
	switch own, at := declares(c.String("name")), slices.IndexFunc(all, declares(anchor)); {
	case line == "":
		return slices.DeleteFunc(all, own), nil
	case slices.ContainsFunc(all, own):
		for i := range all {
			if own(all[i]) {
				all[i] = line
			}
		}
		return all, nil
	case anchor == "":
		return slices.Insert(all, 0, line), nil
	case at < 0:
		return nil, fmt.Errorf("the crontab has no variable %s", anchor)
	case c.Args.Has("insertafter"):
		return slices.Insert(all, at+1, line), nil
	default:
		return slices.Insert(all, at, line), nil
	}
}

func runCron(c *module.Call) (*value.Dict, error) {
	line, err := cronLine(c)
	if err != nil {
		return nil, err
	}
	table, err := readCrontab(c)
	if err != nil {
		return nil, err
	}
	before := fileLines(table.content)
	after := slices.Clone(before)
	if !c.Bool("env") {
		after = withJob(after, c.String("name"), line)
	} else if after, err = withVariable(c, after, line); err != nil {
		return nil, err
	}
	// cron ignores a last line that has no end.
	changed := !slices.Equal(before, after) || line != "" && !strings.HasSuffix(table.content, "\n")
	jobs, variables := &value.List{}, &value.List{}
	for _, line := range after {
		if job, isJob := strings.CutPrefix(line, cronMarker); isJob {
			jobs.Items = append(jobs.Items, job)
		} else if name, _, found := strings.Cut(line, "="); found && name != "" && !strings.ContainsAny(name, " \t#") {
			variables.Items = append(variables.Items, name)
		}
	}
	result := value.NewDict("changed", changed, "jobs", jobs, "envs", variables)
	if c.Args.Has("cron_file") {
		result.Set("cron_file", c.String("cron_file"))
	}
	if !changed {
		return result, nil
	}
	return result, table.write(result, joinLines(after))
}
