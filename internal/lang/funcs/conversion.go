package funcs

import (
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/cairn-iac/cairn/internal/lang/coerce"
)

func conversionSpecs() specs {
	return specs{
		"convert":  convertSpec(),
		"list":     removed(failf("the list function was removed from the language; write tolist([ ... ]) instead")),
		"map":      removed(failf("the map function was removed from the language; write tomap({ ... }) instead")),
		"tobool":   conversionTo(cty.Bool),
		"tolist":   conversionTo(cty.List(cty.DynamicPseudoType)),
		"tomap":    conversionTo(cty.Map(cty.DynamicPseudoType)),
		"tonumber": conversionTo(cty.Number),
		"toset":    conversionTo(cty.Set(cty.DynamicPseudoType)),
		"tostring": conversionTo(cty.String),
	}
}

func removed(advice error) function.Spec {
	return function.Spec{
		VarParam: new(anyValue("vals")),
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.NilVal, advice },
	}
}

func conversionTo(want cty.Type) function.Spec {
	parameter := anyValue("v")
	parameter.AllowUnknown = false
	mismatch := func(got cty.Type) error {
		return argFailf(0, "cannot convert %s to %s", got.FriendlyName(), want.FriendlyNameForConstraint())
	}
	return function.Spec{
		Params: params{parameter},
		Type: func(args []cty.Value) (cty.Type, error) {
			if _, ok := coerce.Collect(args[0], want); ok {
				return want, nil
			} else if got := args[0].Type(); !got.Equals(want) && convert.GetConversionUnsafe(got, want) == nil {
				return cty.NilType, mismatch(got)
			}
			return want, nil
		},
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result, err := coerce.To(args[0], want)
			switch plain, _ := args[0].Unmark(); {
			case err == nil:
				return result, nil
			case plain.Type() != cty.String:
				return cty.NilVal, mismatch(plain.Type())
			case want == cty.Bool:
				return cty.NilVal, argFailf(0, `the string %q is neither "true" nor "false"`, plain.AsString())
			default:
				return cty.NilVal, argFailf(0, "the string %q is not a decimal number", plain.AsString())
			}
		},
	}
}

// constraint is the second argument of convert. typeexpr's own has no defaults for optional attributes.
type constraint struct {
	want     cty.Type
	defaults *typeexpr.Defaults
}

func convertSpec() function.Spec {
	var constraintType cty.Type
	decode := func(expr hcl.Expression, _ *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		want, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr)
		return cty.CapsuleVal(constraintType, &constraint{want, defaults}), diags
	}
	constraintType = cty.CapsuleWithOps("type constraint", reflect.TypeFor[constraint](), &cty.CapsuleOps{
		ExtensionData: func(key any) any {
			if key == customdecode.CustomExpressionDecoder {
				return customdecode.CustomExpressionDecoderFunc(decode)
			}
			return nil
		},
	})
	value := anyValue("value")
	value.AllowMarked = false
	return function.Spec{
		Params: params{value, {Name: "type", Type: constraintType}},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			v, to := args[0], args[1].EncapsulatedValue().(*constraint)
			if !v.IsKnown() {
				v = cty.UnknownVal(v.Type())
			} else if to.defaults != nil {
				v = to.defaults.Apply(v)
			}
			result, err := coerce.To(v, to.want)
			if err != nil {
				return cty.NilVal, argFailf(0, "the value does not fit the type: %s", err)
			}
			return result, nil
		},
	}
}
