package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const dmi = "/sys/devices/virtual/dmi/id/"

func (s *survey) hardware() {
	if s.system != "Linux" {
		return
	}
	s.processors()
	s.memory()
	s.mounts()
	s.set("uptime_seconds", number(s.file("/proc/uptime")), "system_vendor", cmp.Or(s.file(dmi+"sys_vendor"), "NA"))
	for _, name := range strings.Fields(`bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor board_version
		chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid product_version`) {
		s.set(name, cmp.Or(s.file(dmi+name), "NA"))
	}
}

func (s *survey) processors() {
	var described []string
	count, sockets := 0, map[string]bool{}
	for _, line := range s.files["/proc/cpuinfo"] {
		name, text, _ := strings.Cut(line, ":")
		switch name, text = strings.TrimSpace(name), strings.TrimSpace(text); name {
		case "processor":
			count++
			fallthrough
		case "vendor_id", "model name":
			described = append(described, text)
		case "physical id":
			sockets[text] = true
		}
	}
	if count == 0 {
		return
	}
	last := settings(s.files["/proc/cpuinfo"], ":")
	cores := max(1, number(last["cpu cores"]))
	s.set("processor", value.NewList(described...), "processor_vcpus", count, "processor_count", cmp.Or(len(sockets), count),
		"processor_cores", cores, "processor_threads_per_core", max(1, number(last["siblings"])/cores))
	if flags, has := last["flags"]; has {
		s.set("flags", value.NewList(strings.Fields(flags)...))
	}
	if allowed := settings(s.files["/proc/self/status"], ":")["Cpus_allowed_list"]; allowed != "" {
		usable := 0
		for span := range strings.SplitSeq(allowed, ",") {
			first, last, _ := strings.Cut(span, "-")
			usable += number(cmp.Or(last, first)) - number(first) + 1
		}
		// The list may have processors that could be plugged in.
		s.set("processor_nproc", min(usable, count))
	}
}

func (s *survey) memory() {
	info := settings(s.files["/proc/meminfo"], ":")
	if len(info) == 0 {
		return
	}
	mb := func(name string) int { return number(info[name]) / 1024 }
	total, free, spare := mb("MemTotal"), mb("MemFree"), mb("MemFree")+mb("Buffers")+mb("Cached")
	s.set("memtotal_mb", total, "memfree_mb", free, "swaptotal_mb", mb("SwapTotal"), "swapfree_mb", mb("SwapFree"), "memory_mb", value.NewDict(
		"real", value.NewDict("total", total, "used", total-free, "free", free),
		"nocache", value.NewDict("free", spare, "used", total-spare),
		"swap", value.NewDict("total", mb("SwapTotal"), "free", mb("SwapFree"), "used", mb("SwapTotal")-mb("SwapFree"), "cached", mb("SwapCached"))))
}

func (s *survey) mounts() {
	sizes, uuids := map[string][]string{}, settings(lines(s.sections["uuids"]), " ")
	for _, line := range lines(s.sections["sizes"]) {
		if words := strings.SplitN(line, " ", 6); len(words) == 6 {
			sizes[words[5]] = words
		}
	}
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace
	mounts := &value.List{}
	for _, line := range s.files["/proc/mounts"] {
		words := strings.Fields(line)
		if len(words) < 6 || words[2] == "none" || !strings.HasPrefix(words[0], "/") && !strings.Contains(words[0], ":/") {
			continue
		}
		mount := value.NewDict("mount", unescape(words[1]), "device", unescape(words[0]), "fstype", words[2], "options", words[3],
			"dump", number(words[4]), "passno", number(words[5]), "uuid", cmp.Or(uuids[words[0]], "N/A"))
		if size := sizes[unescape(words[1])]; size != nil {
			block, blocks, freeBlocks, inodes, freeInodes := number(size[0]), number(size[1]), number(size[2]), number(size[3]), number(size[4])
			mount.Update(value.NewDict("size_total", block*blocks, "size_available", block*freeBlocks,
				"block_size", block, "block_total", blocks, "block_available", freeBlocks, "block_used", blocks-freeBlocks,
				"inode_total", inodes, "inode_available", freeInodes, "inode_used", inodes-freeInodes))
		}
		mounts.Items = append(mounts.Items, mount)
	}
	s.set("mounts", mounts)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
