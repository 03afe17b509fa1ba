package program

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/cairn-iac/cairn/internal/lang/addr"
	"github.com/cairn-iac/cairn/sdk/go/protocol"
)

// LookupResult is the local value that a lookup's configuration has its answer in.
const LookupResult = "result"

// Text is a graph as configuration. The same graph gives the same text, in whatever order it was declared.
type Text struct {
	Source  []byte
	program *Program
	// origins has the node behind each line.
	origins []*node
	// locals are the callbacks, loops and gathers. The text numbers them as it meets them.
	locals  []*node
	numbers map[*node]int
}

type renderer struct {
	*Text
	graph *graph
	// needed has the blocks that the text refers to.
	needed []*node
	err    error
}

// render writes the whole graph or, given a lookup's node, what that needs.
func (p *Program) render(lookup int) (*Text, error) {
	r := &renderer{Text: &Text{program: p, numbers: map[*node]int{}}, graph: &p.graph}
	if lookup != 0 {
		r.lookup(p.graph.nodes[lookup-1])
		return r.Text, r.err
	}
	var blocks, unnamed []*node
	addresses := map[*node]string{}
	for _, n := range p.graph.nodes {
		if n.Kind == protocol.Callback {
			unnamed = append(unnamed, n)
		} else if n.Name != "" && n.Kind != lookupKind {
			blocks, addresses[n] = append(blocks, n), n.Kind+" "+n.address()
		}
	}
	slices.SortStableFunc(blocks, func(a, b *node) int { return cmp.Compare(addresses[a], addresses[b]) })
	for i, n := range blocks {
		if i == 0 || addresses[blocks[i-1]] != addresses[n] {
			r.block(n)
		} else if first := rangeOf(p.options.Dir, blocks[i-1].At); n.Kind != protocol.Config {
			return nil, failAt(n.At, "the name %s is already declared at %s:%d. Give one of the two another name", n.address(), first.Filename, first.Start.Line)
		}
	}
	r.unused(unnamed)
	return r.Text, r.err
}

func (r *renderer) lookup(n *node) {
	data := *n
	data.Kind = protocol.Data
	r.needed = []*node{&data}
	provider, _, _ := strings.Cut(n.Type, "_")
	for _, other := range r.graph.nodes {
		if len(n.Providers) == 0 && other.Kind == protocol.Provider && other.address() == provider {
			r.needed = append(r.needed, other)
		}
	}
	written := map[string]bool{}
	for i := 0; i < len(r.needed); i++ {
		if next := r.needed[i]; i > 0 && next.isBlock() {
			r.err = failAt(n.At, "a lookup is read at once, so neither it nor its provider can use %s. Use the data source that gives outputs", next.address())
		} else if !written[next.Kind+next.address()] {
			written[next.Kind+next.address()] = true
			r.block(next)
		}
	}
	r.write(n, "locals { %s = %s }", LookupResult, data.address())
}

// unused adds the callbacks whose results nothing takes. They still run, so that a declaration in one is found.
func (r *renderer) unused(callbacks []*node) {
	callbacks = slices.DeleteFunc(callbacks, func(n *node) bool { return r.numbers[n] != 0 })
	shapes := map[*node]string{}
	for _, n := range callbacks {
		shapes[n] = digest(spell(n.Value, func(ref reference) string {
			return fmt.Sprint(ref.address(), r.numbers[ref.node], shapes[ref.node], ref.path)
		}))
	}
	slices.SortStableFunc(callbacks, func(a, b *node) int { return cmp.Compare(shapes[a], shapes[b]) })
	for _, n := range callbacks {
		r.local(n)
	}
}

// write adds lines that come from a node.
func (r *renderer) write(n *node, format string, args ...any) {
	text := fmt.Sprintf(format, args...) + "\n"
	r.Source = append(r.Source, text...)
	for range strings.Count(text, "\n") {
		r.origins = append(r.origins, n)
	}
}

func (r *renderer) block(n *node) {
	switch n.Kind {
	case protocol.Config:
		r.write(n, "variable %q { sensitive = %t }", n.Name, slices.Contains(r.graph.secrets, n.Name))
	case protocol.Output:
		r.write(n, "output %q { value = %s }", n.Name, r.expression(n.Value))
	case protocol.Provider:
		alias := ""
		if n.Name != protocol.DefaultProvider {
			alias = fmt.Sprintf("alias = %q\n", n.Name)
		}
		r.write(n, "provider %q {\n%s%s}", n.Type, alias, r.arguments(n))
	case protocol.Module:
		r.write(n, "module %q {\nsource = %q\n%s%s}", n.Name, n.Type, r.options(n), r.arguments(n))
	default:
		r.write(n, "%s %q %q {\n%s%s%s}", n.Kind, n.Type, n.Name, r.options(n), r.arguments(n), r.lifecycle(n))
	}
	for _, alias := range n.Aliases {
		if !strings.Contains(alias, ".") {
			alias = strings.TrimSuffix(n.address(), n.Name) + alias
		}
		if from, err := addr.ParseTarget(alias); err != nil {
			r.err = failAt(n.At, "the alias %q is neither a name nor an address", alias)
		} else if from.String() != n.address() {
			r.write(n, "moved {\nfrom = %s\nto = %s\n}", from, n.address())
		}
	}
	if n.Import != nil {
		r.write(n, "import {\n%sto = %s\nid = %s\n}", r.forEach(n), r.reference(reference{node: n}), r.expression(n.Import))
	}
}

var reserved = []string{"alias", "connection", "count", "depends_on", "for_each", "lifecycle", "provider", "providers", "provisioner", "source", "version", "_"}

func (r *renderer) arguments(n *node) string {
	var usual, escaped strings.Builder
	given, _ := n.Value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		into := &usual
		if !hclsyntax.ValidIdentifier(name) {
			r.err = failAt(n.At, "%q cannot be the name of an argument", name)
		} else if slices.Contains(reserved, name) {
			into = &escaped
		}
		into.WriteString(name + " = " + r.expression(given[name]) + "\n")
	}
	if escaped.Len() > 0 {
		usual.WriteString("_ {\n" + escaped.String() + "}\n")
	}
	return usual.String()
}

func (r *renderer) forEach(n *node) string {
	if n.Loop == 0 {
		return ""
	}
	return "for_each = " + r.local(r.graph.nodes[n.Loop-1]) + "\n"
}

func (r *renderer) options(n *node) string {
	text := r.forEach(n)
	var after, passed []string
	for _, number := range n.DependsOn {
		after, r.needed = append(after, r.graph.nodes[number-1].address()), append(r.needed, r.graph.nodes[number-1])
	}
	if slices.Sort(after); after != nil {
		text += "depends_on = [" + strings.Join(slices.Compact(after), ", ") + "]\n"
	}
	for _, name := range slices.Sorted(maps.Keys(n.Providers)) {
		provider := r.graph.nodes[n.Providers[name]-1]
		if r.needed = append(r.needed, provider); n.Kind != protocol.Module {
			return text + "provider = " + provider.address() + "\n"
		}
		passed = append(passed, name+" = "+provider.address())
	}
	if passed != nil {
		text += "providers = { " + strings.Join(passed, ", ") + " }\n"
	}
	return text
}

func (r *renderer) lifecycle(n *node) (text string) {
	if n.Protect != nil {
		text += fmt.Sprintf("prevent_destroy = %t\n", *n.Protect)
	}
	if n.RetainOnDelete {
		text += "destroy = false\n"
	}
	if n.CreateBeforeDelete {
		text += "create_before_destroy = true\n"
	}
	if slices.Contains(n.IgnoreChanges, "*") {
		text += "ignore_changes = all\n"
	} else {
		text += r.paths(n, "ignore_changes", n.IgnoreChanges)
	}
	if text += r.paths(n, "replace_on_changes", n.ReplaceOnChanges); text == "" {
		return ""
	}
	return "lifecycle {\n" + text + "}\n"
}

func (r *renderer) paths(n *node, argument string, paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	var written []string
	for _, path := range paths {
		steps, diags := hclsyntax.ParseTraversalAbs([]byte(path), "", hcl.InitialPos)
		if diags.HasErrors() {
			r.err = failAt(n.At, `%q is not a path such as tags["Name"]`, path)
			return ""
		}
		written = append(written, string(hclwrite.TokensForTraversal(steps).Bytes()))
	}
	slices.Sort(written)
	return argument + " = [" + strings.Join(written, ", ") + "]\n"
}
