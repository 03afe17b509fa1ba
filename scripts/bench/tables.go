//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/cairn-iac/cairn/test/moto"
)

const (
	mostGrowth = 12
	// widePlanMegabytes is the limit for wide 100,000.
	widePlanMegabytes = 1500
	// noise is how much slower still counts as no slower.
	noise = 1.05
)

func (b *bench) compare(w workload) error {
	var environ []string
	if w.aws {
		server, err := moto.Start()
		if err != nil {
			return err
		}
		defer server.Stop()
		environ = server.Environ()
	}
	var folders []*folder
	for _, tool := range []string{"cairn", "tofu", "terraform"} {
		f, err := b.prepare(w, tool, environ...)
		if err != nil {
			return err
		}
		folders = append(folders, f)
	}
	for _, s := range w.steps {
		costs, err := measure(s, folders...)
		if err != nil {
			return err
		}
		alone, err := providerCallsAlone(folders[0], s)
		if err != nil {
			return err
		}
		name, cairn, tofu, terraform := w.name+": "+s.name, costs[0], costs[1], costs[2]
		over := map[bool]string{true: "over "}[terraform.cutOff]
		fmt.Printf("| %s | %s | %s | %s | %.1f× | %g× | %s%.1f× | %s | %.0f, %.0f, %.0f |\n", name, seconds(cairn.time), seconds(tofu.time), over+seconds(terraform.time),
			ratio(tofu.time, cairn.time), s.target, over, ratio(terraform.time, cairn.time), alone, cairn.megabytes, tofu.megabytes, terraform.megabytes)
		b.require(ratio(tofu.time, cairn.time) >= s.target && cairn.time < terraform.time, "%s: speed", name)
		b.require(cairn.megabytes <= tofu.megabytes, "%s: memory", name)
	}
	return nil
}

func (b *bench) grow(w workload) error {
	tenth := w
	tenth.size /= 10
	small, err := b.prepare(tenth, "cairn")
	large, largeErr := b.prepare(w, "cairn")
	if err = errors.Join(err, largeErr); err != nil {
		return err
	}
	for _, s := range w.steps {
		costs, err := measure(s, small, large)
		before, smallErr := os.Stat(small.statePath())
		after, largeErr := os.Stat(large.statePath())
		if err = errors.Join(err, smallErr, largeErr); err != nil {
			return err
		}
		name, slower, larger := w.name+": "+s.name, ratio(costs[1].time, costs[0].time), costs[1].megabytes/costs[0].megabytes
		stored := float64(after.Size()) / float64(before.Size())
		fmt.Printf("| %s | %s | %s | %.1f× | %.0f, %.0f | %.1f× | %.0f× |\n", name, seconds(costs[0].time), seconds(costs[1].time), slower,
			costs[0].megabytes, costs[1].megabytes, larger, stored)
		if worst := max(slower, larger); worst > mostGrowth && worst <= stored {
			b.explained = append(b.explained, fmt.Sprintf("%s grows %.0f-fold, and its state file %.0f-fold", name, worst, stored))
		} else {
			b.require(worst <= mostGrowth, "%s: growth", name)
		}
		b.require(w.name != growths()[0].name || s.args[0] != "plan" || costs[1].megabytes < widePlanMegabytes, "%s: memory", name)
	}
	return nil
}

func (b *bench) throttle(w workload) error {
	adaptive, err := b.prepare(w, "cairn")
	if err != nil {
		return err
	}
	fixed := *adaptive
	fixed.extra = []string{"-parallelism=10"}
	costs, err := measure(cleanPlan(0), adaptive, &fixed)
	if err != nil {
		return err
	}
	fmt.Printf("| %s | %s | %s |\n", w.name, seconds(costs[0].time), seconds(costs[1].time))
	b.require(ratio(costs[0].time, costs[1].time) <= noise, "%s: speed", w.name)
	return nil
}
