package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// distributionOf has Ansible's names for the ID of os-release.
func distributionOf(id string) (name, family string) {
	for family, names := range map[string]map[string]string{
		"Debian": {"debian": "Debian", "raspbian": "Debian", "ubuntu": "Ubuntu", "linuxmint": "Linux Mint", "kali": "Kali", "devuan": "Devuan", "pop": "Pop!_OS"},
		"RedHat": {"rhel": "RedHat", "centos": "CentOS", "fedora": "Fedora", "rocky": "Rocky", "almalinux": "AlmaLinux", "ol": "OracleLinux", "amzn": "Amazon"},
		"Suse":   {"sles": "SLES", "sled": "SLED", "opensuse-leap": "openSUSE Leap", "opensuse-tumbleweed": "openSUSE Tumbleweed"},
		"Alpine": {"alpine": "Alpine"}, "Archlinux": {"arch": "Archlinux", "archarm": "Archlinux"},
	} {
		if names[id] != "" {
			return names[id], family
		}
	}
	return "", ""
}

func (s *survey) distribution() {
	if s.system == "Darwin" {
		version := strings.TrimSpace(s.sections["sw_vers"])
		s.set("distribution", "MacOSX", "os_family", "Darwin", "distribution_release", s.kernel)
		s.setVersion(version)
		return
	}
	// The second file counts only without the first.
	release := settings(strings.Split(cmp.Or(s.file("/etc/os-release"), s.file("/usr/lib/os-release")), "\n"), "=")
	name, family := distributionOf(release["ID"])
	if name == "" {
		s.warn("The distribution " + cmp.Or(release["ID"], s.system) + " is not known, so distribution and os_family are not set.")
		return
	}
	version, codename := release["VERSION_ID"], release["VERSION_CODENAME"]
	_, minor, _ := strings.Cut(version, ".")
	switch redHat := s.file("/etc/redhat-release"); {
	case name == "Debian":
		if major, point, found := strings.Cut(s.file("/etc/debian_version"), "."); found && major == version {
			version += "." + point
			s.set("distribution_minor_version", point)
		}
	case name == "CentOS" && strings.Contains(release["NAME"], "Stream"):
		codename = "Stream"
	case name == "Fedora":
		s.set("distribution_release", codename)
	case name == "Amazon" || name == "OracleLinux" || family == "Alpine" || family == "Archlinux":
		codename = "NA"
	case family == "RedHat":
		_, codename, _ = strings.Cut(before(redHat, ")"), "(")
		if parts := strings.Split(after(strings.Fields(redHat), "release"), "."); name == "CentOS" && len(parts) > 1 {
			version = parts[0] + "." + parts[1]
		}
	case family == "Suse" && name != "openSUSE Tumbleweed":
		codename = cmp.Or(minor, "0")
	}
	s.set("distribution", name, "os_family", family)
	s.setKnown("distribution_release", codename)
	// NA is Ansible's version for a rolling distribution.
	s.setVersion(cmp.Or(version, "NA"))
}

func (s *survey) setVersion(version string) {
	s.setKnown("distribution_version", version)
	s.setKnown("distribution_major_version", before(version, "."))
}

func (s *survey) packageManager() {
	if s.has("/run/ostree-booted") {
		s.set("pkg_mgr", "atomic_container")
		return
	}
	family, _ := s.facts.Get("ansible_os_family").(string)
	// A host may have another family's manager as an ordinary program, so its own is tried first.
	managers := [][3]string{
		{"apt", "/usr/bin/apt-get", "Debian"}, {"dnf5", "dnf5", "RedHat"}, {"dnf", "/usr/bin/dnf", "RedHat"}, {"yum", "/usr/bin/yum", "RedHat"},
		{"zypper", "/usr/bin/zypper", "Suse"}, {"apk", "/sbin/apk", "Alpine"}, {"pacman", "/usr/bin/pacman", "Archlinux"},
		{"homebrew", "/opt/homebrew/bin/brew", "Darwin"}, {"homebrew", "/usr/local/bin/brew", "Darwin"},
	}
	if i := slices.IndexFunc(managers, func(m [3]string) bool { return s.has(m[1]) && (m[2] == family || family == "") }); i >= 0 {
		s.set("pkg_mgr", managers[i][0])
	}
}

func (s *survey) serviceManager() {
	switch first := s.file("/proc/1/comm"); {
	case s.system == "Darwin":
		s.set("service_mgr", "launchd")
	case s.system != "Linux":
	case first != "" && first != "init" && !strings.HasSuffix(first, "sh"):
		s.set("service_mgr", strings.TrimSuffix(first, "-init"))
	case s.has("/run/systemd/system"):
		s.set("service_mgr", "systemd")
	case s.has("/sbin/openrc"):
		s.set("service_mgr", "openrc")
	case s.has("systemd"):
		s.set("service_mgr", "systemd")
	case s.has("/etc/init.d"):
		s.set("service_mgr", "sysvinit")
	default:
		s.set("service_mgr", "service")
	}
}

func (s *survey) lsb() {
	printed, written := settings(lines(s.sections["lsb"]), ":"), settings(s.files["/etc/lsb-release"], "=")
	lsb := value.NewDict()
	for _, names := range [][3]string{
		{"id", "Distributor ID", "DISTRIB_ID"}, {"description", "Description", "DISTRIB_DESCRIPTION"},
		{"release", "Release", "DISTRIB_RELEASE"}, {"codename", "Codename", "DISTRIB_CODENAME"},
	} {
		if text := cmp.Or(printed[names[1]], written[names[2]]); text != "" {
			lsb.Set(names[0], text)
		}
	}
	if release, has := lsb.Get("release").(string); has {
		lsb.Set("major_release", before(release, "."))
	}
	s.set("lsb", lsb)
}
