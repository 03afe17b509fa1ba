package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func (s *survey) virtual() {
	if s.system != "Linux" {
		return
	}
	// The innermost comes first.
	var guest, host []string
	if container := s.container(); container != "" {
		guest = append(guest, container, "container")
	}
	guest = append(guest, s.files["/run/systemd/container"]...)
	if strings.Contains(s.file("/proc/xen/capabilities"), "control_d") {
		host = append(host, "xen")
	} else if hypervisor := s.hypervisor(); hypervisor != "" {
		guest = append(guest, hypervisor)
	}
	modules := settings(s.files["/proc/modules"], " ")
	if modules["kvm"] != "" || s.has("/dev/kvm") {
		host = append(host, "kvm")
	}
	if modules["vboxdrv"] != "" {
		host = append(host, "virtualbox")
	}
	switch {
	case guest != nil:
		s.set("virtualization_type", guest[0], "virtualization_role", "guest")
	case host != nil:
		s.set("virtualization_type", host[0], "virtualization_role", "host")
	default:
		s.set("virtualization_type", "NA", "virtualization_role", "NA")
	}
	slices.Sort(guest)
	s.set("virtualization_tech_guest", value.NewList(slices.Compact(guest)...), "virtualization_tech_host", value.NewList(host...))
}

func (s *survey) container() string {
	cgroups := s.file("/proc/1/cgroup")
	switch named := cmp.Or(settings(lines(s.sections["container"]), "=")["container"], s.file("/run/systemd/container")); {
	case containsAny(cgroups, "/docker/", "/docker-"):
		return "docker"
	case named == "lxc" || named == "podman":
		return named
	case containsAny(cgroups, "/lxc/", "/machine.slice/machine-lxc"):
		return "lxc"
	case s.has("/.dockerenv"):
		return "docker"
	case named != "":
		return "container"
	case s.has("/proc/vz") && !s.has("/proc/bc"):
		return "openvz"
	}
	return ""
}

func (s *survey) hypervisor() string {
	product, vendor, bios := s.file(dmi+"product_name"), s.file(dmi+"sys_vendor"), s.file(dmi+"bios_vendor")
	switch {
	case s.has("/proc/xen") || bios == "Xen":
		return "xen"
	case strings.HasPrefix(product, "VMware"):
		return "VMware"
	case strings.HasPrefix(product, "OpenStack"):
		return "openstack"
	case bios == "innotek GmbH":
		return "virtualbox"
	case vendor == "Microsoft Corporation" && product == "Virtual Machine":
		return "VirtualPC"
	case strings.HasPrefix(vendor, "Parallels"):
		return "parallels"
	case containsAny(product, "KVM", "Bochs", "AHV") || containsAny(vendor, "QEMU", "Amazon EC2", "DigitalOcean", "Google", "Hetzner", "Scaleway", "Nutanix"):
		return "kvm"
	}
	return ""
}
