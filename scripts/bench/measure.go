//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// folder is one tool's copy of a workload.
type folder struct {
	tool, dir string
	environ   []string
	// extra follows each timed command's arguments.
	extra []string
}

// cost is a run's wall time, and its peak memory with that of its providers.
type cost struct {
	time      time.Duration
	megabytes float64
	// cutOff is set if the run was stopped, so that its real time is longer.
	cutOff bool
}

func (b *bench) prepare(w workload, tool string, environ ...string) (*folder, error) {
	dir, err := os.MkdirTemp(b.dir, tool)
	if err != nil {
		return nil, err
	}
	f := &folder{tool: tool, dir: dir, environ: slices.Concat(b.environ, environ)}
	for name, text := range w.files(w.size) {
		if err := f.write(name, text+"\n"); err != nil {
			return nil, err
		}
	}
	if _, err := f.run("init"); err != nil {
		return nil, err
	}
	if len(w.steps) == 0 || w.steps[0].name == cleanPlan(0).name {
		err = f.fill()
	} else if w.size < 10_000 {
		_, err = f.run("validate") // This warms the caches.
	}
	return f, errors.Join(err, f.write("cloud/faults", w.faults))
}

// fill has Cairn make the objects that another tool's plan is timed on.
func (f *folder) fill() error {
	maker := *f
	maker.tool = "cairn"
	_, err := maker.run(firstApply(0).args...)
	return err
}

func (f *folder) write(name, text string) error {
	path := filepath.Join(f.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

func (f *folder) statePath() string { return filepath.Join(f.dir, "terraform.tfstate") }

// forget removes the state with its history and audit log, which would show that it is missing.
func (f *folder) forget() error {
	paths, err := filepath.Glob(f.statePath() + "*")
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

func (f *folder) run(args ...string) (cost, error) {
	var errs strings.Builder
	cmd := exec.Command(f.tool, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = f.dir, f.environ, &errs
	resetPeak()
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return cost{}, err
	}
	peak := func(*os.ProcessState) float64 { return 0 }
	// Sampling an ssh for each host would itself slow a large fleet, and a play's memory is not reported.
	if args[0] != "play" && f.tool != "ansible-playbook" {
		peak = watchMemory(cmd.Process.Pid)
	}
	stopwatch := time.AfterFunc(*cutOff, func() {
		if f.tool == "terraform" {
			_ = cmd.Process.Signal(os.Interrupt) // It may just have ended.
		}
	})
	err := cmd.Wait()
	took := time.Since(began)
	c := cost{took, peak(cmd.ProcessState), !stopwatch.Stop() && f.tool == "terraform"}
	if c.cutOff {
		c.time = *cutOff
		return c, f.fill()
	} else if err != nil {
		return c, fmt.Errorf("%s %s: %w\n%.1000s", f.tool, strings.Join(args, " "), err, errs.String())
	}
	return c, nil
}

// measure runs a step in the folders in turn, and returns the medians of each.
func measure(s step, folders ...*folder) ([]cost, error) {
	costs, spent := make([][]cost, len(folders)), make([]time.Duration, len(folders))
	for range *runs {
		for i, f := range folders {
			if spent[i] >= *patience {
				continue
			}
			if s.args[0] == "apply" {
				if err := f.forget(); err != nil {
					return nil, err
				}
			}
			c, err := f.run(slices.Concat(s.args, f.extra)...)
			if err != nil {
				return nil, err
			}
			costs[i], spent[i] = append(costs[i], c), spent[i]+c.time
		}
	}
	medians := make([]cost, len(folders))
	for i, all := range costs {
		medians[i] = cost{median(all, func(c cost) time.Duration { return c.time }), median(all, func(c cost) float64 { return c.megabytes }), all[0].cutOff}
	}
	return medians, nil
}

func median[T time.Duration | float64](costs []cost, of func(cost) T) T {
	values := make([]T, len(costs))
	for i, c := range costs {
		values[i] = of(c)
	}
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3g s", d.Seconds()) }

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }
