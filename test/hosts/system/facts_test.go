//go:build peers && linux

package system

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/test/hosts/twin"
)

const preparation = `
- shell:
    cmd: |
      mkdir -p /etc/ansible/facts.d; cd /etc/ansible/facts.d
      printf '[DEFAULT]\nall=1\n[main]\nKey = a value\n' >ini.fact
      printf '#!/bin/sh\necho [1]\n' >program.fact; chmod +x program.fact
      printf 'nameserver 127.0.0.9\nsearch a.test b.test\noptions ndots:2 rotate\n' >/etc/resolv.conf
      ip link add near-0 type veth peer name far && ip link set near-0 addrgenmode none up && ip link set far addrgenmode none up
      ip addr add 10.9.0.2/24 brd + dev near-0 && ip addr add 10.9.0.3/24 dev near-0 && ip addr add fd09::2/64 dev near-0 nodad
      ip route add default via 10.9.0.1; ip route add default via fd09::1
`

const gathering = `
- setup: {}
- setup: {gather_subset: ['!all', '!min', pkg_mgr]}
- setup: {gather_subset: '!hardware'}
- setup: {gather_subset: [all, '!hardware', '!env'], filter: [distribution*, ansible_mem*, env, 'virtualization_[!t]*']}
- package_facts: {}
- service_facts: {}
`

const (
	// changing facts differ from one moment or session to the next, so only their types are compared.
	changing = `^ansible_(date_time\.(epoch|iso|time|hour|minute|second)|memfree|swapfree|memory_mb\..*(free|used)|uptime|loadavg|mounts.*_(used|available)|env\.SSH_)`
	// Only Ansible has the leftOut facts.
	leftOut = `^(discovered_interpreter|ansible_(device|distribution_file|fibre|hostnqn|iscsi|is_chroot|lvm|form_factor|locally_reachable|system_capabilities|systemd|selinux_python|` +
		`python\.has_ssl|date_time\.tz_dst|env\.|[^.]*\.(features|timestamping|hw_timestamp|phc_index))|packages\..*\.origin)`
)

func flatten(path string, v any, into map[string]any) map[string]any {
	items, _ := value.Items(v)
	switch dict, _ := v.(*value.Dict); {
	case dict.Len() > 0:
		for key, entry := range dict.All() {
			flatten(strings.TrimPrefix(path+"."+value.Str(key), "."), entry, into)
		}
	case len(items) > 0 && value.TypeName(items[0]) == "dict":
		for i, item := range items {
			flatten(path+"."+value.Str(i), item, into)
		}
	case path == "ansible_interfaces" || strings.HasPrefix(path, "ansible_virtualization_tech"):
		into[path] = value.NewList(slices.SortedFunc(slices.Values(items), func(a, b any) int { return strings.Compare(value.Str(a), value.Str(b)) })...)
	default:
		into[path] = v
	}
	return into
}

func TestFactsAgreeWithAnsible(t *testing.T) {
	place, tasks := newGuest(t), twin.Parse(t, gathering)
	delete(place.Vars, "ansible_python_interpreter")
	if result := twin.Native(t, place, modules(), twin.Parse(t, preparation))[0]; result.Get("stderr") != "" {
		t.Fatal(value.Repr(result))
	}
	theirs, ours := twin.Ansible(t, place, tasks), twin.Native(t, place, modules(), tasks)
	changing, leftOut := regexp.MustCompile(changing), regexp.MustCompile(leftOut)
	for i, task := range tasks {
		want, got := flatten("", theirs[i].Get("ansible_facts"), map[string]any{}), flatten("", ours[i].Get("ansible_facts"), map[string]any{})
		if len(got) < 3 {
			t.Errorf("%s gave %s", task.Name, value.Repr(ours[i]))
		}
		for path, fact := range want {
			if _, has := got[path]; !has && !leftOut.MatchString(path) {
				t.Errorf("%s lacks %s = %s", task.Name, path, value.Repr(fact))
			}
		}
		for path, fact := range got {
			if !value.Equal(fact, want[path]) && (!changing.MatchString(path) || value.TypeName(fact) != value.TypeName(want[path])) {
				t.Errorf("%s has %s = %s, and Ansible %s", task.Name, path, value.Repr(fact), value.Repr(want[path]))
			}
		}
	}
}
