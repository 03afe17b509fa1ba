package facts

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// recorded answers one script with what a host would print.
type recorded struct {
	output string
	trips  int
}

func (r *recorded) Run(context.Context, shell.Command) (shell.Output, error) {
	if r.trips++; r.trips > 1 {
		return shell.Output{}, errors.New("a second round trip")
	}
	return shell.Output{Stdout: r.output}, nil
}

// gather takes the output with § before each section, and | for each line break.
func gather(output string, args ...any) (*value.Dict, error) {
	m := setupModule()
	bound, err := m.Bind(value.NewDict(args...), nil)
	if err != nil {
		return nil, err
	}
	result, err := m.Run(&module.Call{Args: bound, Warn: func(string) {}, Runner: &recorded{output: strings.NewReplacer("§", "\n\x1e", "|", "\n").Replace(output)}})
	facts, _ := result.Get("ansible_facts").(*value.Dict)
	return facts, err
}

func TestFactsOfOtherHosts(t *testing.T) {
	const (
		linux        = "§uname|Linux web.example.test 6.1.0 #1 SMP aarch64|"
		release      = linux + "§files|/etc/os-release:"
		distribution = "distribution distribution_version distribution_major_version distribution_release os_family pkg_mgr"
	)
	for _, test := range []struct{ output, names, want string }{
		{release + "ID=ubuntu|/etc/os-release:VERSION_ID=\"24.04\"|/etc/os-release:VERSION_CODENAME=noble|/etc/debian_version:trixie/sid§present|/usr/bin/apt-get|/usr/bin/dnf",
			distribution, "Ubuntu 24.04 24 noble Debian apt"},
		{release + "ID=\"rocky\"|/etc/os-release:VERSION_ID=\"9.3\"|/etc/redhat-release:Rocky Linux release 9.3 (Blue Onyx)§present|/usr/bin/apt-get|/usr/bin/dnf|/usr/bin/yum",
			distribution, "Rocky 9.3 9 Blue Onyx RedHat dnf"},
		{release + "ID=centos|/etc/os-release:VERSION_ID=7|/etc/redhat-release:CentOS Linux release 7.9.2009 (Core)§present|/usr/bin/yum", distribution, "CentOS 7.9 7 Core RedHat yum"},
		{release + "ID=fedora|/etc/os-release:VERSION_ID=41§present|/usr/bin/dnf|dnf5", distribution, "Fedora 41 41  RedHat dnf5"},
		{release + "ID=sles|/etc/os-release:VERSION_ID=15.5§present|/usr/bin/zypper", distribution, "SLES 15.5 15 5 Suse zypper"},
		{release + "ID=alpine|/etc/os-release:VERSION_ID=3.19.1|/proc/1/comm:init§present|/sbin/apk|/sbin/openrc", distribution + " service_mgr", "Alpine 3.19.1 3 NA Alpine apk openrc"},
		{release + "ID=arch§present|/usr/bin/pacman", distribution, "Archlinux NA NA NA Archlinux pacman"},
		{release + "ID=homemade", distribution, "None None None None None None"},
		{"§uname|Darwin mac 23.1.0 Darwin Kernel arm64§sw_vers|14.1.2|", distribution + " service_mgr fqdn", "MacOSX 14.1.2 14 23.1.0 Darwin None launchd None"},
		{linux + "§names|", "hostname fqdn domain kernel_version", "web web.example.test example.test #1 SMP"},
		{linux + "§files|/proc/cpuinfo:processor : 0|/proc/cpuinfo:processor : 1|" + dmi + "sys_vendor:Amazon EC2",
			"processor_count processor_cores processor_vcpus virtualization_type", "2 1 2 kvm"},
		{"§local a.fact|\ufeff[main]\r|Key = v # w\r§local b.fact|{\"n\": 1}§local c.fact|secret", "local",
			"{'a': {'main': {'key': 'v # w'}}, 'b': {'n': 1}, 'c': 'The local fact c.fact is neither JSON nor INI.'}"},
		{"§files|/sys/class/net/tun-0/mtu:1400|/sys/class/net/tun-0/type:65534§addresses|3: tun-0 inet 10.8.0.2 peer 10.8.0.1/32 scope global tun-0\\ valid_lft forever" +
			"§route4|8.8.8.8 via 10.8.0.1 dev tun-0 src 10.8.0.2 uid 0", "all_ipv4_addresses default_ipv4 default_ipv6",
			"['10.8.0.2'] {'interface': 'tun-0', 'address': '10.8.0.2', 'gateway': '10.8.0.1', 'broadcast': '', 'netmask': '255.255.255.255', 'network': '10.8.0.2', " +
				"'prefix': '32', 'macaddress': None, 'mtu': 1400, 'type': 'tunnel', 'alias': 'tun-0'} {}"},
	} {
		facts, err := gather(test.output)
		var got []string
		for _, name := range strings.Fields(test.names) {
			got = append(got, value.Str(facts.Get("ansible_"+name)))
		}
		if err != nil || strings.Join(got, " ") != test.want {
			t.Errorf("%q\ngave %s (%v)\nwant %s", test.output, strings.Join(got, " "), err, test.want)
		}
	}
}

func TestTheDateIsTheHosts(t *testing.T) {
	facts, err := gather("§date|1704063600 +0530 IST N")
	date, _ := facts.Get("ansible_date_time").(*value.Dict)
	for key, want := range map[string]string{"iso8601": "2023-12-31T23:00:00Z", "iso8601_basic": "20240101T043000000000", "weekday_number": "1", "weeknumber": "01"} {
		if date.Get(key) != want {
			t.Errorf("%s is %v (%v), want %s", key, date.Get(key), err, want)
		}
	}
}

func TestSubsetsThatAreNotOurs(t *testing.T) {
	if _, err := gather("", "gather_subset", "devices"); !errors.Is(err, module.ErrNotNative) {
		t.Errorf("devices: %v", err)
	}
	if _, err := gather("", "gather_subset", "nope"); err == nil || errors.Is(err, module.ErrNotNative) {
		t.Errorf("nope: %v", err)
	}
}
