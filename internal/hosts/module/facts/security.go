package facts

import (
	"cmp"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func (s *survey) selinux() {
	mode := map[string]string{"0": "permissive", "1": "enforcing"}[s.file("/sys/fs/selinux/enforce")]
	if mode == "" {
		s.set("selinux", value.NewDict("status", "disabled"))
		return
	}
	config := settings(s.files["/etc/selinux/config"], "=")
	s.set("selinux", value.NewDict("status", "enabled", "mode", mode, "policyvers", number(s.file("/sys/fs/selinux/policyvers")),
		"config_mode", cmp.Or(config["SELINUX"], "unknown"), "type", cmp.Or(config["SELINUXTYPE"], "unknown")))
}

func (s *survey) apparmor() {
	s.set("apparmor", value.NewDict("status", map[bool]string{true: "enabled", false: "disabled"}[s.has("/sys/kernel/security/apparmor")]))
}

func (s *survey) fips() { s.set("fips", s.file("/proc/sys/crypto/fips_enabled") == "1") }

func (s *survey) hostKeys() {
	for _, kind := range []string{"dsa", "rsa", "ecdsa", "ed25519"} {
		if words := strings.Fields(s.file("/etc/ssh/ssh_host_" + kind + "_key.pub")); len(words) > 1 {
			s.set("ssh_host_key_"+kind+"_public", words[1], "ssh_host_key_"+kind+"_public_keytype", words[0])
		}
	}
}
