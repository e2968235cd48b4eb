package key

import (
	"fmt"
	"strings"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

const chooseOne = "choose another with --key ADDRESS=EXPR, in which the element is `item`"

func in(place trial.Place) string {
	if place.Name == "" {
		return ""
	}
	if strings.HasPrefix(place.Name, "when ") {
		return ", " + place.Name + ","
	}
	return " in " + place.Name
}

// Screen says why the instances of a member cannot be computed in a place, or returns nil.
func Screen(m *shape.Member, place trial.Place) *finding.Reason {
	if place.Unknown != nil {
		return unknown("the instances of its module", place, place.Unknown, m.Block.At())
	}
	return unknownRows(m, place, place.Scope.Expand(m.Block.Addr).Unknown)
}

// unknownRows is nil if problem is, or if it does not matter.
func unknownRows(m *shape.Member, place trial.Place, problem *eval.Value) *finding.Reason {
	if problem == nil {
		return nil
	}
	return unknown("its instances", place, problem, m.Block.At())
}

func unknown(subject string, place trial.Place, v *eval.Value, at finding.Location) *finding.Reason {
	why := v.Why()
	switch {
	case why.UntilApply:
		return &finding.Reason{
			Code: finding.CodeUnknownKey, At: at,
			Cause:  fmt.Sprintf("%s%s would depend on %s, which is unknown when planning from an empty state", subject, in(place), why.What),
			Remedy: "give the items a name that the configuration knows, for example by passing a map of names to ids",
		}
	case place.Guessed:
		return nil
	case v.Failed():
		return &finding.Reason{
			Code: finding.CodeNotEvaluated, At: at, Cause: fmt.Sprintf("%s%s cannot be computed: %s", subject, in(place), why.What),
			Remedy: "check that `tofu plan` works with the variables that tfmod was given",
		}
	}
	return &finding.Reason{
		Code: finding.CodeMissingInput, At: at, Cause: fmt.Sprintf("%s%s depend on what tfmod does not know: %s", subject, in(place), why.What),
		Remedy: "pass variables with --var-file or --var, install modules with `tofu init`, and apply once so that data sources are in state",
	}
}

func (all *items) reason(code, remedy, format string, args ...any) *finding.Reason {
	return &finding.Reason{Code: code, Cause: fmt.Sprintf(format, args...), Remedy: strings.ReplaceAll(remedy, "ADDRESS", all.Members[0].Block.Addr.String()), At: all.Members[0].Block.At()}
}

func (all *items) sensitive(text string) *finding.Reason {
	remedy := "give each item a name that is no secret; if it has one, say so with --key 'ADDRESS=nonsensitive(item.name)'"
	subject := "its key (" + text + ")"
	if text == "" {
		subject = "any key that identifies its items"
	}
	if text == Item {
		remedy = "keep the values in a map by name; or, if they are no secrets, say so with --key 'ADDRESS=nonsensitive(item)'"
	}
	return all.reason(finding.CodeSensitiveKey, remedy,
		"%s would be sensitive, and keys are printed in every plan", subject)
}

// check returns why a key is not usable in some place, or nil.
func (all *items) check(c *Choice) *finding.Reason {
	for _, b := range all.batches {
		seen := make(map[string]int, len(b.rows))
		for i, row := range b.rows {
			v := c.value(b.place.Scope, row)
			text, ok := v.Text()
			earlier, duplicate := seen[text]
			switch {
			case v.Holds(eval.Secret) || b.masked || secret.Shaped(text):
				return all.sensitive(c.Text)
			case v.Kind() == eval.Symbol:
				if reason := unknown("its keys", b.place, v, all.Members[0].Block.At()); reason != nil {
					return reason
				}
				continue
			case !ok:
				return all.reason(finding.CodeInvalidKey, chooseOne, "the key %s is null, missing or not a string for %s%s", c.Text, row.Instance.Path(), in(b.place))
			case v.Has(eval.Positional):
				return all.reason(finding.CodePositionalKey, chooseOne, "the key %s is itself computed from a position", c.Text)
			case duplicate && v.Has(eval.Sampled):
				// Made-up values prove nothing either way.
			case duplicate:
				return all.reason(finding.CodeDuplicateKeys, "remove the duplicate, or give the items a field that tells them apart and "+chooseOne,
					"%s and %s would have duplicate keys (%s)%s", b.rows[earlier].Instance.Path(), row.Instance.Key, c.Text, in(b.place))
			}
			seen[text] = i
		}
	}
	return nil
}

// Latent says why the key would be unknown or sensitive in a place that is not deployed today, or returns nil.
func (c *Choice) Latent(m *shape.Member, place trial.Place) *finding.Reason {
	rows, _ := m.Rows(place.Scope, c.Source)
	place.Guessed = true
	for _, row := range rows {
		switch v := c.value(place.Scope, row); {
		case v.Has(eval.Secret):
			return &finding.Reason{
				Code: finding.CodeSensitiveKey, At: m.Block.At(), Cause: fmt.Sprintf("its key (%s)%s would be sensitive", c.Text, in(place)),
				Remedy: "give each item a name that is no secret",
			}
		case v.Kind() == eval.Symbol && v.Why().UntilApply:
			return unknown("its keys", place, v, m.Block.At())
		}
	}
	return nil
}
