package playbook

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

// Each list has a space at both ends of each word.
const (
	commonKeywords = " any_errors_fatal become become_exe become_flags become_method become_user check_mode collections connection debugger diff environment" +
		" ignore_errors ignore_unreachable module_defaults name no_log port remote_user run_once tags throttle timeout vars "
	playKeywords = commonKeywords + "fact_path force_handlers gather_facts gather_subset gather_timeout handlers hosts max_fail_percentage order" +
		" post_tasks pre_tasks roles serial strategy tasks vars_files vars_prompt "
	roleKeywords    = commonKeywords + "delegate_facts delegate_to when "
	blockKeywords   = roleKeywords + "always block notify rescue "
	taskKeywords    = roleKeywords + "action args async changed_when delay failed_when listen local_action loop loop_control notify poll register retries until "
	includeKeywords = " action args collections debugger ignore_errors listen loop loop_control name no_log register run_once tags timeout vars when "
	loopKeywords    = " break_when extended extended_allitems index_var label loop_var pause "
)

func among(words, word string) bool {
	return !strings.Contains(word, " ") && strings.Contains(words, " "+word+" ")
}

func checkKeys(given *value.Dict, at value.Place, allowed, what string) error {
	for key := range given.All() {
		if name := value.Str(key); !among(allowed, name) {
			return value.Errorf(at, "%q is not valid for %s.%s", name, what, text.Suggest(name, strings.FieldsSeq(allowed)))
		}
	}
	return nil
}

// checkKeywords refuses a wrong one, and what would otherwise go wrong only halfway through a run.
func checkKeywords(keys *value.Dict, at value.Place, allowed, what string) error {
	if err := checkKeys(keys, at, allowed, what); err != nil {
		return err
	} else if debugger := keys.Get("debugger"); debugger != nil && value.Str(debugger) != "never" {
		return value.Errorf(at, "Cairn has no debugger. Remove the keyword")
	}
	for _, name := range []string{"vars", "loop_control"} {
		if _, isDict := keys.Get(name).(*value.Dict); !isDict && keys.Get(name) != nil {
			return value.Errorf(at, "%s must be a dict", name)
		}
	}
	for _, name := range []string{"any_errors_fatal", "become", "check_mode", "delegate_facts", "diff", "force_handlers", "gather_facts", "ignore_errors", "ignore_unreachable", "no_log", "run_once"} {
		if _, isFlag := value.Flag(keys.Get(name)); !isFlag && keys.Get(name) != nil && IsLiteral(keys.Get(name)) {
			return value.Errorf(at, "%s must be true or false", name)
		}
	}
	control, _ := keys.Get("loop_control").(*value.Dict)
	return checkKeys(control, at, loopKeywords, "loop_control")
}

// IsLiteral reports whether a value is the same wherever it is evaluated.
func IsLiteral(v any) bool {
	switch v := v.(type) {
	case value.Template:
		return !strings.Contains(v.Text, "{{") && !strings.Contains(v.Text, "{%") && !strings.Contains(v.Text, "{#")
	case value.Secret:
		return false
	case *value.List:
		return !slices.ContainsFunc(v.Items, func(item any) bool { return !IsLiteral(item) })
	case *value.Dict:
		return !slices.ContainsFunc(v.Keys(), func(key any) bool { return !IsLiteral(v.Get(key)) })
	}
	return true
}
