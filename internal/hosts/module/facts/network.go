package facts

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const netFolder = "/sys/class/net/"

func (s *survey) network() {
	if _, hasIP := s.sections["addresses"]; !hasIP {
		return
	}
	interfaces := map[string]*value.Dict{}
	for path := range s.files {
		if name, found := strings.CutPrefix(path, netFolder); found && strings.HasSuffix(name, "/mtu") {
			interfaces[before(name, "/")] = s.link(before(name, "/"))
		}
	}
	all := map[string]*value.List{"inet": {}, "inet6": {}}
	routes := map[string][]string{"inet": strings.Fields(s.sections["route4"]), "inet6": strings.Fields(s.sections["route6"])}
	defaults := map[string]*value.Dict{"inet": defaultRoute(routes["inet"]), "inet6": defaultRoute(routes["inet6"])}
	for _, line := range lines(s.sections["addresses"]) {
		words := strings.Fields(before(line, `\`))
		if len(words) < 4 || interfaces[words[1]] == nil || all[words[2]] == nil {
			continue
		}
		link, family, address := interfaces[words[1]], words[2], parseAddress(words)
		if address == nil {
			continue
		}
		switch {
		case family == "inet6":
			appendTo(link, "ipv6", address)
		case link.Has("ipv4"):
			appendTo(link, "ipv4_secondaries", address)
		default:
			link.Set("ipv4", address)
		}
		ip := value.Str(address.Get("address"))
		if !net.ParseIP(ip).IsLoopback() {
			all[family].Items = append(all[family].Items, ip)
		}
		if ip == after(routes[family], "src") {
			defaults[family].Update(address).Set("macaddress", link.Get("macaddress")).Set("mtu", link.Get("mtu")).Set("type", link.Get("type"))
			if family == "inet" {
				defaults[family].Set("alias", words[len(words)-1])
			}
		}
	}
	names := slices.Sorted(maps.Keys(interfaces))
	for _, name := range names {
		s.set(strings.ReplaceAll(name, "-", "_"), interfaces[name])
	}
	s.set("interfaces", value.NewList(names...), "default_ipv4", defaults["inet"], "default_ipv6", defaults["inet6"],
		"all_ipv4_addresses", all["inet"], "all_ipv6_addresses", all["inet6"])
}

func (s *survey) link(name string) *value.Dict {
	read := func(file string) string { return s.file(netFolder + name + "/" + file) }
	const promiscuous = 0x100
	flags, _ := strconv.ParseInt(read("flags"), 0, 64) // The kernel writes a number.
	kind := map[string]string{"bridge": "bridge", "bond": "bonding"}[settings(lines(read("uevent")), "=")["DEVTYPE"]]
	kind = cmp.Or(kind, map[string]string{"1": "ether", "32": "infiniband", "512": "ppp", "772": "loopback", "65534": "tunnel"}[read("type")], "unknown")
	link := value.NewDict("device", name, "mtu", number(read("mtu")), "active", read("operstate") != "down", "type", kind, "promisc", flags&promiscuous != 0)
	if mac := read("address"); mac != "" && mac != "00:00:00:00:00:00" {
		link.Set("macaddress", mac)
	}
	if read("speed") != "" {
		link.Set("speed", number(read("speed")))
	}
	return link
}

func defaultRoute(words []string) *value.Dict {
	route := value.NewDict()
	for pair := range slices.Chunk([]string{"interface", "dev", "address", "src", "gateway", "via"}, 2) {
		if text := after(words, pair[1]); text != "" {
			route.Set(pair[0], text)
		}
	}
	return route
}

// parseAddress reads a line of ip, in which a link to one peer has the prefix with the peer.
func parseAddress(words []string) *value.Dict {
	ip := before(words[3], "/")
	_, prefix, _ := strings.Cut(cmp.Or(after(words, "peer"), words[3]), "/")
	_, network, err := net.ParseCIDR(ip + "/" + prefix)
	if err != nil {
		return nil
	} else if words[2] == "inet6" {
		return value.NewDict("address", ip, "prefix", prefix, "scope", after(words, "scope"))
	}
	return value.NewDict("address", ip, "broadcast", after(words, "brd"), "netmask", net.IP(network.Mask).String(), "network", network.IP.String(), "prefix", prefix)
}

func appendTo(d *value.Dict, key string, more ...any) {
	items, _ := value.Items(d.Get(key))
	d.Set(key, value.NewList(append(items, more...)...))
}

func (s *survey) dns() {
	dns := value.NewDict()
	for _, line := range s.files["/etc/resolv.conf"] {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		switch rest := value.NewList(words[1:]...); words[0] {
		case "nameserver":
			appendTo(dns, "nameservers", rest.Items...)
		case "domain":
			dns.Set("domain", words[1])
		case "search", "sortlist":
			dns.Set(words[0], rest)
		case "options":
			options := value.NewDict()
			for _, option := range words[1:] {
				if name, text, hasValue := strings.Cut(option, ":"); hasValue {
					options.Set(name, text)
				} else {
					options.Set(name, true)
				}
			}
			dns.Set("options", options)
		}
	}
	s.set("dns", dns)
}
