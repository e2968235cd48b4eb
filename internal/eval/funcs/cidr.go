package funcs

import (
	"errors"
	"math/big"
	"net"
	"regexp"
	"slices"

	"github.com/apparentlymart/go-cidr/cidr"
	ctycidr "github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
)

var leadingZeros = regexp.MustCompile(`\b0+([[:xdigit:]])`)

// withoutLeadingZeros is needed because the engines read "010" as ten, and Go refuses it.
func withoutLeadingZeros(address string) string { return leadingZeros.ReplaceAllString(address, "$1") }

func parseNetwork(prefix string) (*net.IPNet, error) {
	_, network, err := net.ParseCIDR(withoutLeadingZeros(prefix))
	if err != nil {
		return nil, fault("the prefix is not in CIDR notation")
	}
	return network, nil
}

func wholeNumber(v cty.Value) (*big.Int, error) {
	n := new(big.Int)
	return n, gocty.FromCtyValue(v, n)
}

func cidrHost(args []cty.Value) (cty.Value, error) {
	network, networkErr := parseNetwork(args[0].AsString())
	number, numberErr := wholeNumber(args[1])
	if err := errors.Join(networkErr, numberErr); err != nil {
		return cty.NilVal, err
	}
	host, err := cidr.HostBig(network, number)
	return cty.StringVal(host.String()), err
}

func cidrNetmask(prefix string) (string, error) {
	network, err := parseNetwork(prefix)
	if err != nil {
		return "", err
	}
	if network.IP.To4() == nil {
		return "", fault("an IPv6 prefix has no netmask")
	}
	return net.IP(network.Mask).String(), nil
}

func cidrSubnet(args []cty.Value) (cty.Value, error) {
	var newBits int
	network, networkErr := parseNetwork(args[0].AsString())
	number, numberErr := wholeNumber(args[2])
	if err := errors.Join(networkErr, gocty.FromCtyValue(args[1], &newBits), numberErr); err != nil {
		return cty.NilVal, err
	}
	if number.Sign() < 0 {
		// The engines do not fail here, but give a prefix outside the network.
		return cty.NilVal, limitError("a subnet with a negative number is not computed")
	}
	subnet, err := cidr.SubnetBig(network, newBits, number)
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(subnet.String()), nil
}

var cidrSubnetsFunc = defineWith(cty.List(cty.String), func(args []cty.Value) (cty.Value, error) {
	args = slices.Clone(args)
	args[0] = cty.StringVal(withoutLeadingZeros(args[0].AsString()))
	return ctycidr.SubnetsFunc.Call(args)
}, ctycidr.SubnetsFunc.Params(), ctycidr.SubnetsFunc.VarParam())

func cidrContains(args []cty.Value) (cty.Value, error) {
	outer, err := parseNetwork(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	first := net.ParseIP(withoutLeadingZeros(args[1].AsString()))
	last := first
	if first == nil {
		inner, err := parseNetwork(args[1].AsString())
		if err != nil {
			return cty.NilVal, fault("the second argument is neither an address nor a prefix")
		}
		first, last = cidr.AddressRange(inner)
	}
	if (outer.IP.To4() == nil) != (first.To4() == nil) {
		return cty.NilVal, fault("one argument is IPv4 and the other IPv6")
	}
	return cty.BoolVal(outer.Contains(first) && outer.Contains(last)), nil
}
