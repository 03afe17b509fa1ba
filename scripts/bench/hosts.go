//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/test/guest/sshd"
)

const (
	convergeTarget = 20
	// fewHosts are compared with Ansible.
	fewHosts = 5
	// fiveTasks are repeated, with a number that gives each round its own files.
	fiveTasks = `
    - file: {path: "{{ home }}/app%[1]d", state: directory, mode: "0755"}
    - copy: {src: static.conf, dest: "{{ home }}/app%[1]d/static.conf", mode: "0644"}
    - template: {src: app.conf.j2, dest: "{{ home }}/app%[1]d/app.conf", mode: "0640"}
    - lineinfile: {path: "{{ home }}/app%[1]d/limits.conf", regexp: "^workers=", line: "workers={{ workers }}", create: true, mode: "0644"}
    - command: cat {{ home }}/app%[1]d/limits.conf
      changed_when: false`
	convergeTasks = 30
)

func convergences() []workload {
	return []workload{{name: "hosts: 30 tasks with no changes", size: 200, files: func(int) map[string]string {
		playbook := "- hosts: all\n  gather_facts: false\n  vars: {workers: 4, ports: [80, 443]}\n  tasks:"
		for round := range convergeTasks / 5 {
			playbook += fmt.Sprintf(fiveTasks, round)
		}
		return map[string]string{
			"site.yml":              playbook,
			"files/static.conf":     strings.Repeat("setting = value\n", 100),
			"templates/app.conf.j2": "name {{ inventory_hostname }}\n{% for port in ports %}\nlisten {{ port }}\n{% endfor %}",
			// Ansible's shared connections last from one run to the next, but not for a minute after the last.
			"ansible.cfg": "[defaults]\ninventory = hosts.ini\n[ssh_connection]\npipelining = true\nssh_args = -o ControlMaster=auto -o ControlPersist=10s",
		}
	}}}
}

func (b *bench) converge(w workload) error {
	server, err := sshd.Start(os.Getenv("CAIRN_OPENSSH"), w.size)
	if err != nil {
		return err
	}
	defer server.Stop()
	few, fewErr := b.fleet(w, server.Accounts[:fewHosts])
	tenth, tenthErr := b.fleet(w, server.Accounts[:w.size/10])
	all, allErr := b.fleet(w, server.Accounts)
	if err = errors.Join(fewErr, tenthErr, allErr); err != nil {
		return err
	}
	ansible := *few
	ansible.tool = "ansible-playbook"
	byCairn, byAnsible := step{args: []string{"play", "site.yml"}}, step{args: []string{"site.yml"}}
	if _, err := all.run(byCairn.args...); err != nil {
		return err
	}
	// Neither tool may find anything to change, nor pass over a task.
	if err := errors.Join(all.wantConverged(byCairn, w.size), ansible.wantConverged(byAnsible, fewHosts)); err != nil {
		return err
	}
	peer, peerErr := measure(byAnsible, &ansible)
	costs, err := measure(byCairn, few, tenth, all)
	if err = errors.Join(err, peerErr); err != nil {
		return err
	}
	faster, slower := ratio(peer[0].time, costs[0].time), ratio(costs[2].time, costs[1].time)
	fmt.Printf("| %s | %s | %s | %.1f× | %d× | %s | %s | %.1f× |\n", w.name, seconds(costs[0].time), seconds(peer[0].time), faster, convergeTarget,
		seconds(costs[1].time), seconds(costs[2].time), slower)
	b.require(faster >= convergeTarget, "%s: speed", w.name)
	b.require(slower <= 10*noise, "%s: growth", w.name)
	return nil
}

// fleet returns the workload with an inventory of the accounts.
func (b *bench) fleet(w workload, accounts []sshd.Account) (*folder, error) {
	dir, err := os.MkdirTemp(b.dir, "hosts")
	if err != nil {
		return nil, err
	}
	f := &folder{tool: "cairn", dir: dir, environ: append(slices.Clone(b.environ), "LC_ALL=C.UTF-8")}
	files := w.files(len(accounts))
	for _, account := range accounts {
		files["hosts.ini"] += account.InventoryLine(account.User)
	}
	for name, text := range files {
		err = errors.Join(err, f.write(name, text+"\n"))
	}
	return f, err
}

func (f *folder) wantConverged(s step, hosts int) error {
	cmd := exec.Command(f.tool, s.args...)
	cmd.Dir, cmd.Env = f.dir, f.environ
	printed, err := cmd.CombinedOutput()
	recap := regexp.MustCompile(fmt.Sprintf(`ok=%d +changed=0 +unreachable=0 +failed=0`, convergeTasks))
	if count := len(recap.FindAll(printed, -1)); err != nil || count != hosts {
		return fmt.Errorf("%s found %d of %d hosts converged\n%s", f.tool, count, hosts, printed[max(0, len(printed)-1000):])
	}
	return nil
}
