package run

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/mark"
)

// secrets are the texts that have come out of a vault or a prompt, and those that templates have made of them.
type secrets struct {
	inText mark.Secrets
	// whole has those too that are too short to look for in other text.
	whole sync.Map
}

func (s *secrets) add(text string) {
	if _, isKnown := s.whole.Load(text); !isKnown && text != "" {
		s.inText.Add(cty.StringVal(text).Mark(mark.Sensitive))
		s.whole.Store(text, true)
	}
}

func (s *secrets) mask(text string) string { return s.inText.Mask(text) }

// maskCopies is for names, in which a short secret is there by chance.
func (s *secrets) maskCopies(text string) string { return s.inText.MaskCopies(text) }

type maskedError struct {
	error
	message string
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.error }

func (s *secrets) maskError(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{err, s.mask(err.Error())}
}

// shown returns a value for an event. If a secret went into it, even a short one or a number is hidden.
func (s *scope) shown(v any) any {
	return transform(v, func(leaf any) any {
		if undefined, is := leaf.(*value.Undefined); is {
			leaf = "<< " + undefined.Reason + " >>"
		} else if _, is := leaf.(value.Secret); is {
			return mark.Hidden
		}
		if _, isSecret := s.secrets.whole.Load(value.Str(leaf)); isSecret && s.sawSecret && value.TypeName(leaf) != "bool" {
			return mark.Hidden
		} else if text, isText := value.Text(leaf); isText {
			return s.secrets.mask(text)
		}
		return leaf
	}, func(key any) any {
		if text, isText := key.(string); isText {
			return s.secrets.maskCopies(text)
		}
		return key
	})
}

// sealed makes secrets of a value's parts, so that what is made of them later is known to be one.
func sealed(v any) any {
	return transform(v, func(leaf any) any {
		if name := value.TypeName(leaf); name == "bool" || name == "NoneType" {
			return leaf
		}
		return value.Secret{Open: func() (any, error) { return leaf, nil }}
	}, func(key any) any { return key })
}

func transform(v any, leaf, key func(any) any) any {
	if d, isDict := v.(*value.Dict); isDict {
		copied := value.NewDict()
		for name, entry := range d.All() {
			copied.Set(key(name), transform(entry, leaf, key))
		}
		return copied
	} else if items, isList := value.Items(v); isList {
		copied := value.NewList(items...)
		for i, item := range items {
			copied.Items[i] = transform(item, leaf, key)
		}
		return copied
	}
	return leaf(v)
}

// diffsOf hides a whole diff if a secret is in it, since the other side has the secret that was there before.
func (s *scope) diffsOf(result *value.Dict) (diffs []*value.Dict) {
	items, isList := value.Items(result.Get("diff"))
	if !isList {
		items = []any{result.Get("diff")}
	}
	for _, item := range items {
		diff, _ := item.(*value.Dict)
		if diff.Len() == 0 {
			continue
		}
		masked := s.shown(diff).(*value.Dict)
		_, isText := diff.Get("before").(string)
		if (s.sawSecret && (isText || diff.Has("prepared"))) || s.secrets.maskCopies(value.Repr(diff)) != value.Repr(diff) {
			masked = value.NewDict("prepared", "The diff is not shown, since a secret is in it.")
		}
		diffs = append(diffs, masked)
	}
	return diffs
}

// sealedCopies seals only those parts that are secrets, so that a host's name beside a password is still shown.
func (s *scope) sealedCopies(v any) any {
	return transform(v, func(leaf any) any {
		if _, isSecret := s.secrets.whole.Load(value.Str(leaf)); isSecret {
			return sealed(leaf)
		}
		return leaf
	}, func(key any) any { return key })
}
