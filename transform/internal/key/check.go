package key

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

const chooseOne = "choose another with --key ADDRESS=EXPR, in which the element is `item`"

func in(instance trial.ModuleInstance) string {
	if instance.Name == "" {
		return ""
	}
	if strings.HasPrefix(instance.Name, "when ") {
		return ", " + instance.Name + ","
	}
	return " in " + instance.Name
}

// Screen says why the instances of a member cannot be computed in a module instance, or returns nil.
func Screen(m *shape.Member, instance trial.ModuleInstance) *finding.Reason {
	if instance.Unknown != nil {
		return unknown("the instances of its module", instance, instance.Unknown, m.Block.At())
	}
	return unknownRows(m, instance, instance.Scope.Expand(m.Block.Addr).Unknown)
}

// unknownRows is nil if problem is, or if it does not matter.
func unknownRows(m *shape.Member, instance trial.ModuleInstance, problem *eval.Value) *finding.Reason {
	if problem == nil {
		return nil
	}
	return unknown("its instances", instance, problem, m.Block.At())
}

func unknown(subject string, instance trial.ModuleInstance, v *eval.Value, at finding.Location) *finding.Reason {
	why := v.Why()
	switch {
	case why.UntilApply:
		return &finding.Reason{
			Code: finding.CodeUnknownKey, At: at,
			Cause:  fmt.Sprintf("%s%s would depend on %s, which is unknown when planning from an empty state", subject, in(instance), why.What),
			Remedy: "give the items a name that the configuration knows, for example by passing a map of names to ids",
		}
	case instance.Guessed:
		return nil
	case v.Failed():
		return &finding.Reason{
			Code: finding.CodeNotEvaluated, At: at, Cause: fmt.Sprintf("%s%s cannot be computed: %s", subject, in(instance), why.What),
			Remedy: "check that `tofu plan` works with the variables that tfmod was given",
		}
	}
	return &finding.Reason{
		Code: finding.CodeMissingInput, At: at, Cause: fmt.Sprintf("%s%s depend on what tfmod does not know: %s", subject, in(instance), why.What),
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

// check returns why a key is not usable in some module instance, or nil.
func (all *items) check(c *Choice) *finding.Reason {
	// A caller whose branch of a count has no names keeps its numbers, if another caller gains by it.
	mayBeNumbers := all.source.MayBePositions || all.hasOwnKey(c) && all.Members[0].Loop == nil && slices.ContainsFunc(all.batches, c.names)
	for _, b := range all.batches {
		seen := make(map[string]int, len(b.rows))
		for i, row := range b.rows {
			v := c.value(b.instance.Scope, row)
			text, ok := v.Text()
			earlier, duplicate := seen[text]
			switch {
			case v.Holds(eval.Secret) || b.masked || secret.Shaped(text):
				return all.sensitive(c.Text)
			case v.Kind() == eval.Symbol:
				if reason := unknown("its keys", b.instance, v, all.Members[0].Block.At()); reason != nil {
					return reason
				}
				continue
			case !ok:
				return all.reason(finding.CodeInvalidKey, chooseOne, "the key %s is null, missing or not a string for %s%s", c.Text, row.Instance.Path(), in(b.instance))
			case v.Has(eval.Positional) && !mayBeNumbers:
				return all.positional(c)
			case duplicate && v.Has(eval.Sampled):
				// Made-up values prove nothing either way.
			case duplicate:
				return all.reason(finding.CodeDuplicateKeys, "remove the duplicate, or give the items a field that tells them apart and "+chooseOne,
					"%s and %s would have duplicate keys (%s)%s", b.rows[earlier].Instance.Path(), row.Instance.Key, c.Text, in(b.instance))
			}
			seen[text] = i
		}
	}
	return nil
}

func (all *items) hasOwnKey(c *Choice) bool { return c.expr == all.source.Key }

// names reports whether no key in a batch is a position.
func (c *Choice) names(b batch) bool {
	return !slices.ContainsFunc(b.rows, func(row shape.Row) bool { return c.value(b.instance.Scope, row).Has(eval.Positional) })
}

func (all *items) positional(c *Choice) *finding.Reason {
	if all.hasOwnKey(c) {
		return all.reason(finding.CodePositionalKey, "repeat it over a list with a name for each instance, or keep it as it is",
			"with the inputs in sight, its instances have numbers and no names")
	}
	return all.reason(finding.CodePositionalKey, chooseOne, "the key %s is itself computed from a position", c.Text)
}

// Latent says why the key would be unknown or sensitive in a module instance that is not deployed today, or returns nil.
func (c *Choice) Latent(m *shape.Member, instance trial.ModuleInstance) *finding.Reason {
	rows, problem := m.Rows(instance.Scope, c.Source)
	instance.Guessed = true
	if reason := unknownRows(m, instance, problem); reason != nil {
		return reason
	}
	for _, row := range rows {
		switch v := c.value(instance.Scope, row); {
		case v.Has(eval.Secret):
			return &finding.Reason{
				Code: finding.CodeSensitiveKey, At: m.Block.At(), Cause: fmt.Sprintf("its key (%s)%s would be sensitive", c.Text, in(instance)),
				Remedy: "give each item a name that is no secret",
			}
		case v.Kind() == eval.Symbol && v.Why().UntilApply:
			return unknown("its keys", instance, v, m.Block.At())
		}
	}
	return nil
}
