package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/cairn-iac/cairn/internal/lang/coerce"
	"github.com/cairn-iac/cairn/internal/lang/mark"
)

var variableShape = shape("type default description sensitive ephemeral nullable deprecated const", "validation")

var reservedVariableNames = []string{"source", "version", "providers", "count", "for_each", "depends_on", "lifecycle", "locals", "provider", "_"}

func (d *decoder) variable(block *hcl.Block) {
	content := d.content(block.Body, variableShape)
	v := &Variable{Name: block.Labels[0], Range: block.DefRange, Nullable: true, Validations: d.conditions(content, "validation")}
	if slices.Contains(reservedVariableNames, v.Name) {
		d.errorAt(block.LabelRanges[0], "Invalid variable name", "%q has its own meaning in a module block. Choose another name.", v.Name)
	}
	v.Type, v.Defaults = d.typeConstraint(expression(content, "type"))
	v.Literal = v.Type.IsPrimitiveType() || content.Attributes["type"] == nil
	d.constant(content, "description", &v.Description)
	d.constant(content, "sensitive", &v.Sensitive)
	d.constant(content, "ephemeral", &v.Ephemeral)
	d.constant(content, "nullable", &v.Nullable)
	d.constant(content, "deprecated", &v.Deprecated)
	// Terraform asks for const where loading reads a variable. Cairn allows that for every variable.
	d.constant(content, "const", new(bool))
	if expr := expression(content, "default"); expr != nil {
		value, diags := expr.Value(nil)
		d.add(diags)
		var err error
		if v.Default, err = v.Convert(value); err != nil {
			d.errorAt(expr.Range(), "Invalid default value for variable", "The default does not suit var.%s: %s.", v.Name, err)
		}
	}
	if first := d.module.Variables[v.Name]; first != nil {
		d.duplicate("variable", v.Range, first.Range)
	}
	d.module.Variables[v.Name] = v
}

func (d *decoder) typeConstraint(expr hcl.Expression) (cty.Type, *typeexpr.Defaults) {
	if expr == nil {
		return cty.DynamicPseudoType, nil
	}
	switch hcl.ExprAsKeyword(expr) {
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	}
	constraint, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr)
	if !d.add(diags) {
		return cty.DynamicPseudoType, nil
	}
	return constraint, defaults
}

// Required reports whether the caller must set the variable.
func (v *Variable) Required() bool { return v.Default == cty.NilVal }

// Unknown stands for any value of the variable.
func (v *Variable) Unknown() cty.Value { return cty.UnknownVal(v.Type.WithoutOptionalAttributesDeep()) }

// Convert gives a value the variable's type and the defaults of its optional
// attributes. Null becomes the default if the variable is not nullable.
func (v *Variable) Convert(given cty.Value) (cty.Value, error) {
	value, err := Conform(given, v.Type, v.Defaults, v.Sensitive || v.Ephemeral)
	switch {
	case err != nil:
		return cty.DynamicVal, err
	case v.Nullable || !value.IsNull():
		return value, nil
	case v.Required():
		return cty.DynamicVal, errors.New("it must not be null, as the variable sets nullable = false")
	default:
		return v.Default, nil
	}
}

// Marked adds the marks that the variable declares.
func (v *Variable) Marked(value cty.Value) cty.Value {
	if v.Sensitive {
		value = value.Mark(mark.Sensitive)
	}
	if v.Ephemeral {
		value = value.Mark(mark.Ephemeral)
	}
	return value
}

// Conform converts a value to a type constraint. For a secret value, the error names no part of it.
func Conform(value cty.Value, constraint cty.Type, defaults *typeexpr.Defaults, secret bool) (cty.Value, error) {
	if constraint == cty.DynamicPseudoType {
		return value, nil
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	converted, err := coerce.To(value, constraint)
	if err == nil {
		return converted, nil
	}
	if secret || mark.IsSecret(value) {
		return cty.NilVal, fmt.Errorf("%s required", typeexpr.TypeString(constraint))
	}
	return cty.NilVal, mark.WithPath(err)
}

// MakeSecret makes root variables sensitive, whatever their blocks say. The outputs that hold them then are too.
func (m *Module) MakeSecret(names []string) {
	for _, name := range names {
		if v := m.Variables[name]; v != nil && !v.Sensitive {
			v.Sensitive, m.Secrets = true, append(m.Secrets, name)
		}
	}
}
