package body

import (
	"fmt"
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cairn-iac/cairn/internal/lang/coerce"
	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/lang/mark"
	"github.com/cairn-iac/cairn/internal/lang/schema"
)

// Value evaluates the body to an object of its schema's type.
func (b *Body) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if b.whole {
		return b.wholeValue(ctx)
	}
	return b.value(ctx, nil)
}

// value gives every written argument the marks of the for_each of the dynamic block that it is in.
func (b *Body) value(ctx *hcl.EvalContext, marks cty.ValueMarks) (cty.Value, hcl.Diagnostics) {
	values := maps.Clone(b.unset)
	var diags, more hcl.Diagnostics
	for name, attr := range b.Attributes {
		values[name], more = attributeValue(attr, b.Schema.Attributes[name], ctx)
		values[name], diags = values[name].WithMarks(marks), append(diags, more...)
	}
	for name, group := range b.Blocks {
		values[name], more = group.Value(name, ctx)
		diags = append(diags, more...)
		// For an attribute written as blocks, none means unset. An empty value would delete what is there.
		if b.Schema.Attributes[name] != nil && values[name].RawEquals(group.Schema.Empty()) {
			values[name] = b.unset[name]
		}
	}
	return cty.ObjectVal(values), diags
}

func attributeValue(attr *hcl.Attribute, declared *schema.Attribute, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	given, diags := attr.Expr.Value(ctx)
	if diags.HasErrors() {
		return cty.UnknownVal(declared.ValueType()), diags
	}
	value, err := coerce.To(given, declared.ConfigType())
	if err != nil {
		problem := mark.WithPath(err).Error()
		if mark.IsSecret(given) {
			problem = declared.ValueType().FriendlyNameForConstraint() + " required"
		}
		return cty.UnknownVal(declared.ValueType()), append(diags,
			expressionError(attr.Expr, ctx, "Incorrect attribute value type", "Inappropriate value for attribute %q: %s.", attr.Name, problem))
	}
	return value, diags
}

func expressionError(expr hcl.Expression, ctx *hcl.EvalContext, summary, format string, args ...any) *hcl.Diagnostic {
	return &hcl.Diagnostic{
		Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(format, args...),
		Subject: expr.Range().Ptr(), Expression: expr, EvalContext: ctx,
	}
}

// generated is the blocks of one type after dynamic blocks are expanded.
type generated struct {
	objects []cty.Value
	labels  []cty.Value
	unknown bool
	// marks are those of a for_each that is unknown.
	marks      []cty.ValueMarks
	markBlocks bool
	diags      hcl.Diagnostics
}

// Value evaluates the blocks, whose type has the given name, to one value.
func (g *Group) Value(name string, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	out := generated{markBlocks: g.markBlocks}
	for _, block := range g.Blocks {
		if block.ForEach == nil {
			out.add(block, ctx, nil)
		} else {
			out.expand(block, ctx)
		}
	}
	unknown := cty.UnknownVal(g.Schema.BlockType()).WithMarks(out.marks...)
	if out.unknown || out.diags.HasErrors() {
		return unknown, out.diags
	}
	at := g.Blocks[len(g.Blocks)-1].Body.Range
	if diags := checkCount(name, g.Schema, len(out.objects), at); diags != nil {
		return unknown, diags
	}
	value, err := out.collect(g.Schema)
	if err != nil {
		return unknown, diag.ErrorAt(at, "Invalid "+name+" blocks", "These blocks cannot stand together: %s.", err)
	}
	return value, out.diags
}

func (out *generated) add(block *Block, ctx *hcl.EvalContext, marks cty.ValueMarks) {
	object, diags := block.Body.value(ctx, marks)
	if out.markBlocks {
		object = object.WithMarks(marks)
	}
	out.objects, out.diags = append(out.objects, object), append(out.diags, diags...)
	if block.Label == nil {
		return
	}
	given, diags := block.Label.Value(ctx)
	label, err := convert.Convert(given, cty.String)
	if !diags.HasErrors() && (err != nil || label.IsNull() || label.IsMarked()) {
		diags = append(diags, expressionError(block.Label, ctx, "Invalid dynamic block label", "A label must be a string, and neither null nor sensitive."))
	}
	out.labels, out.diags, out.unknown = append(out.labels, label), append(out.diags, diags...), out.unknown || !given.IsKnown()
}

func (out *generated) expand(block *Block, ctx *hcl.EvalContext) {
	given, diags := block.ForEach.Value(ctx)
	if out.diags = append(out.diags, diags...); diags.HasErrors() {
		return
	}
	collection, marks := given.Unmark()
	iterate := func(key, value cty.Value) *hcl.EvalContext {
		child := ctx.NewChild()
		child.Variables = map[string]cty.Value{
			block.Iterator: cty.ObjectVal(map[string]cty.Value{"key": key.WithMarks(marks), "value": value.WithMarks(marks)}),
		}
		return child
	}
	switch {
	case collection.IsNull():
		out.diags = append(out.diags, expressionError(block.ForEach, ctx, "Invalid dynamic for_each value", "The value is null. Use an empty collection for no blocks."))
	case collection.Type() != cty.DynamicPseudoType && !collection.CanIterateElements():
		out.diags = append(out.diags, expressionError(block.ForEach, ctx, "Invalid dynamic for_each value",
			"A %s cannot be iterated. Give a list, set, map or object.", collection.Type().FriendlyName()))
	case !collection.IsKnown():
		// The content is still evaluated, so that validation finds its errors.
		out.add(block, iterate(cty.DynamicVal, cty.DynamicVal), marks)
		out.unknown, out.marks = true, append(out.marks, marks)
	default:
		for key, value := range collection.Elements() {
			out.add(block, iterate(key, value), marks)
		}
	}
}

func checkCount(name string, nested *schema.Nested, count int, at hcl.Range) hcl.Diagnostics {
	most := nested.MaxItems
	if nested.IsSingle() {
		most = 1
	}
	switch {
	case count < nested.MinItems && nested.Nesting != schema.Group:
		return diag.ErrorAt(at, "Insufficient "+name+" blocks", "At least %d %q blocks are required.", nested.MinItems, name)
	case most > 0 && count > most:
		return diag.ErrorAt(at, "Too many "+name+" blocks", "No more than %d %q blocks are allowed.", most, name)
	}
	return nil
}

func (out *generated) collect(nested *schema.Nested) (cty.Value, error) {
	varied := nested.BlockType() == cty.DynamicPseudoType
	switch {
	case len(out.objects) == 0:
		return nested.Empty(), nil
	case nested.IsSingle():
		return out.objects[0], nil
	case nested.Nesting == schema.List && varied:
		return cty.TupleVal(out.objects), nil
	case nested.Nesting == schema.List:
		return cty.ListVal(out.objects), nil
	case nested.Nesting == schema.Set && cty.CanSetVal(out.objects):
		return cty.SetVal(out.objects), nil
	case nested.Nesting == schema.Set:
		return convert.Convert(cty.TupleVal(out.objects), nested.BlockType())
	}
	byLabel := map[string]cty.Value{}
	for i, label := range out.labels {
		if _, taken := byLabel[label.AsString()]; taken {
			return cty.NilVal, fmt.Errorf("two have the label %q", label.AsString())
		}
		byLabel[label.AsString()] = out.objects[i]
	}
	if varied {
		return cty.ObjectVal(byLabel), nil
	}
	return cty.MapVal(byLabel), nil
}
