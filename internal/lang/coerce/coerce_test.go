package coerce

import (
	"strconv"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

func TestLongCollectionsConvertAsInCty(t *testing.T) {
	text := cty.StringVal("1")
	object := func(a cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"a": a}) }
	elements := []cty.Value{
		text, cty.StringVal("x"), text.Mark("secret"), cty.NumberIntVal(2), cty.True, cty.DynamicVal, cty.NullVal(cty.DynamicPseudoType),
		cty.UnknownVal(cty.String), cty.UnknownVal(cty.Number).RefineNotNull(), cty.NullVal(cty.String), cty.EmptyTupleVal, cty.EmptyObjectVal,
		cty.TupleVal([]cty.Value{text}), cty.ListVal([]cty.Value{text}), object(text), object(cty.True.Mark("secret")), object(cty.DynamicVal),
		cty.NullVal(object(text).Type()), cty.UnknownVal(object(text).Type()), cty.MapVal(map[string]cty.Value{"a": text}),
	}
	types := []cty.Type{
		cty.DynamicPseudoType, cty.String, cty.Number, cty.List(cty.String), cty.Set(cty.DynamicPseudoType), cty.Map(cty.String), object(cty.DynamicVal).Type(),
		cty.ObjectWithOptionalAttrs(map[string]cty.Type{"a": cty.String, "b": cty.Number}, []string{"b"}),
	}
	collected := 0
	for _, most := range elements {
		for _, odd := range elements {
			inOrder, byKey := make([]cty.Value, long), map[string]cty.Value{}
			for i := range inOrder {
				inOrder[i] = map[bool]cty.Value{true: odd, false: most}[i == 7]
				byKey[strconv.Itoa(i)] = inOrder[i]
			}
			for _, value := range []cty.Value{cty.TupleVal(inOrder).Mark("whole"), cty.ObjectVal(byKey)} {
				for _, element := range types {
					for _, want := range []cty.Type{cty.List(element), cty.Set(element), cty.Map(element)} {
						if got, ok := Collect(value, want); ok {
							collected++
							if theirs, err := convert.Convert(value, want); err != nil || !got.RawEquals(theirs) {
								t.Fatalf("%#v with one %#v as %#v differs: %v", most, odd, want, err)
							}
						}
					}
				}
			}
		}
	}
	if collected < 1000 {
		t.Errorf("only %d were collected", collected)
	}
}
