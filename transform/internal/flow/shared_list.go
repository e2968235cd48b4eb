package flow

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// locationName matches the lists that items are dealt over, even when there are as many locations as items.
var locationName = regexp.MustCompile(`(?i)(^|[._])(zone|az|region|location|datacenter|subnet_id|availability_domain|fault_domain)s?(_(names|ids|list))?$`)

// isShared tells a list that items choose from, from one that has an entry for each of them.
func (c *classifier) isShared(u *Use, first Choice, list *eval.Value, items int, moves bool) bool {
	tree := first.Env.Scope.Tree
	origins := c.originsOf(tree, u.List)
	locations := locationName.MatchString(syntax.Canonical(u.List)) || locationName.MatchString(u.Attribute.Name)
	wraps := u.wraps || u.takesRemainder()
	size := list.Len()
	last, known := list.At(size - 1).Text()
	padded := known && last == ""
	if padded {
		size--
	}
	switch {
	case padded && size < items:
		return false // The items past its end get nothing.
	case slices.ContainsFunc(origins, func(origin string) bool { return strings.HasPrefix(origin, dataOrigin) }):
		return true
	case size < items:
		return wraps && (size > 1 || locations)
	case locations && (wraps || size > items):
		return true
	case size > items && moves && u.IsStock(list) && AreDistinct(list.Items()):
		return true
	case !isChoiceOfNames(list):
		return false
	case size == items && u.takesRemainder():
		return true
	case size > items:
		return moves || wraps && !areAddresses(list)
	}
	return slices.ContainsFunc(c.uses, func(other *Use) bool {
		return other.List != nil && other.moving && other.Items != u.Items && len(origins) > 0 &&
			slices.Equal(c.originsOf(other.tree(), other.List), origins) && !overlap(c.itemOrigins(other, other.tree()), origins)
	})
}

// isChoiceOfNames is false for a list of settings, which holds numbers or repeats itself.
func isChoiceOfNames(list *eval.Value) bool {
	return AreDistinct(list.Items()) && !slices.ContainsFunc(list.Items(), func(item *eval.Value) bool {
		return item.Kind() == eval.Primitive && (!item.IsString() || isNumber(item))
	})
}

// stockName matches the lists of which each entry can serve one item only.
var stockName = regexp.MustCompile(`(?i)(^|[._])(port|device|device_name|letter|lun|vlan|vlan_id|number)s?$|priorit(y|ies)$`)

// IsStock reports whether a list gives out addresses, ports, devices or the like, one to an item.
func (u *Use) IsStock(list *eval.Value) bool {
	if areAddresses(list) {
		return true
	}
	if u.List == nil || u.wraps || u.takesRemainder() {
		return false
	}
	_, counts := syntax.Call(Local(u.Module, u.List), "range", -1)
	return counts || stockName.MatchString(syntax.Canonical(u.List)) || stockName.MatchString(u.Attribute.Name)
}

// areAddresses reports whether a list holds IP addresses or ranges, and nothing else.
func areAddresses(list *eval.Value) bool {
	return list.Len() > 0 && !slices.ContainsFunc(list.Items(), func(item *eval.Value) bool {
		text, _ := item.Text()
		address, _, _ := strings.Cut(text, "/")
		_, err := netip.ParseAddr(address)
		return err != nil
	})
}
