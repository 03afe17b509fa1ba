package facts

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func setupModule() *module.Module {
	return &module.Module{
		Names: []string{"setup", "gather_facts"}, Run: setup,
		Params: []module.Param{
			{Name: "gather_subset", Type: module.Strings, Default: "all"}, {Name: "filter", Type: module.Strings},
			{Name: "fact_path", Default: "/etc/ansible/facts.d"}, {Name: "gather_timeout", Type: module.Int, Default: 10},
		},
	}
}

// collector makes one subset of the facts.
type collector struct {
	// names has the subset's own, and then those of the facts that stand for it.
	names   string
	minimal bool
	needs   string
	// collect is nil for a subset that only Ansible has.
	collect func(*survey)
}

func (c collector) name() string { return before(c.names, " ") }

func collectors() []collector {
	return []collector{
		{"platform system kernel kernel_version machine python_version architecture machine_id", true, "", (*survey).platform},
		{"distribution distribution_version distribution_release distribution_major_version os_family", true, "", (*survey).distribution},
		{"pkg_mgr", true, "distribution", (*survey).packageManager},
		{"service_mgr", true, "platform distribution", (*survey).serviceManager},
		{"lsb", true, "", (*survey).lsb},
		{"selinux", true, "", (*survey).selinux},
		{"apparmor", true, "", (*survey).apparmor},
		{"fips", true, "", (*survey).fips},
		{"cmdline", true, "", (*survey).cmdline},
		{"date_time", true, "", (*survey).dateTime},
		{"env", true, "", (*survey).env},
		{"dns", true, "", (*survey).dns},
		{"user user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids", true, "", (*survey).user},
		{"python", true, "", (*survey).python},
		{"local", true, "", (*survey).local},
		{"ssh_pub_keys ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_rsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public", true, "", (*survey).hostKeys},
		{"loadavg", false, "", (*survey).load},
		{"hardware processor processor_cores processor_count mounts", false, "platform", (*survey).hardware},
		{"network interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses", false, "platform distribution", (*survey).network},
		{"virtual virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host", false, "", (*survey).virtual},
		{names: "devices caps system_capabilities system_capabilities_enforced chroot is_chroot facter ohai fibre_channel_wwn iscsi nvme systemd"},
	}
}

// choose returns the collectors for gather_subset. One that is asked for by name wins over any exclusion.
func choose(subsets []string) (chosen []collector, err error) {
	all := collectors()
	wanted := map[string]bool{}
	for _, subset := range subsets {
		i := slices.IndexFunc(all, func(c collector) bool { return slices.Contains(strings.Fields(c.names), subset) })
		switch {
		case subset == "all" || subset == "min" || strings.HasPrefix(subset, "!"):
		case i < 0:
			return nil, fmt.Errorf("gather_subset has %q, which is no subset", subset)
		case all[i].collect == nil:
			return nil, fmt.Errorf("the subset %s of setup is %w", subset, module.ErrNotNative)
		default:
			wanted[all[i].name()] = true
		}
	}
	has := func(subset string) bool { return slices.Contains(subsets, subset) }
	// Each collector comes after those that it needs.
	for _, c := range slices.Backward(all) {
		byDefault := c.minimal && !has("!min") || !c.minimal && has("all") && !has("!all")
		if c.collect != nil && (wanted[c.name()] || byDefault && !has("!"+c.name())) {
			chosen = slices.Insert(chosen, 0, c)
			for _, need := range strings.Fields(c.needs) {
				wanted[need] = true
			}
		}
	}
	return chosen, nil
}

func setup(c *module.Call) (*value.Dict, error) {
	subsets := c.Strings("gather_subset")
	if len(subsets) == 0 {
		subsets = []string{"all"}
	}
	chosen, err := choose(subsets)
	if err != nil {
		return nil, err
	}
	names := " "
	for _, one := range chosen {
		names += one.name() + " "
	}
	folder, err := c.Path("fact_path")
	if err != nil {
		return nil, err
	}
	output, err := c.Must(surveyScript, names, folder, strconv.Itoa(c.Int("gather_timeout")))
	if err != nil {
		return nil, err
	}
	s := parseSurvey(output, c.Warn)
	for _, one := range chosen {
		one.collect(s)
	}
	s.facts.Set("gather_subset", value.NewList(subsets...)).Set("module_setup", true)
	return found(filtered(s.facts, c.Strings("filter"))), nil
}

func filtered(facts *value.Dict, patterns []string) *value.Dict {
	if strings.Join(patterns, "") == "" {
		return facts
	}
	kept := value.NewDict()
	for key, fact := range facts.All() {
		for _, pattern := range patterns {
			for _, prefix := range []string{"", "ansible_"} {
				if matches, _ := path.Match(prefix+strings.ReplaceAll(pattern, "[!", "[^"), value.Str(key)); matches {
					kept.Set(key, fact)
				}
			}
		}
	}
	return kept
}
