// Package coerce converts values as cty does, in time that is linear in the length of a collection.
package coerce

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// long is where it starts to matter that cty compares the type of each element with that of every other.
const long = 100

// To is convert.Convert.
func To(value cty.Value, want cty.Type) (cty.Value, error) {
	if collection, ok := Collect(value, want); ok {
		return collection, nil
	}
	return convert.Convert(value, want)
}

// Collect makes a list or set of a long tuple, or a map of a long object, if its elements come to one plain type.
func Collect(marked cty.Value, want cty.Type) (_ cty.Value, ok bool) {
	value, marks := marked.Unmark()
	fits := want.IsCollectionType() && (value.Type().IsTupleType() && !want.IsMapType() || value.Type().IsObjectType() && want.IsMapType())
	if !fits || !value.IsKnown() || value.IsNull() || value.LengthInt() < long {
		return cty.NilVal, false
	}
	inOrder, byKey := []cty.Value{}, map[string]cty.Value{}
	for key, element := range value.Elements() {
		element, err := To(element, want.ElementType())
		if err != nil || element.Type().HasDynamicTypes() || (len(inOrder) > 0 && !element.Type().Equals(inOrder[0].Type())) {
			return cty.NilVal, false
		}
		if inOrder = append(inOrder, element); want.IsMapType() {
			byKey[key.AsString()] = element
		}
	}
	switch {
	case want.IsMapType():
		value = cty.MapVal(byKey)
	case want.IsSetType():
		value = cty.SetVal(inOrder)
	default:
		value = cty.ListVal(inOrder)
	}
	return value.WithMarks(marks), true
}
