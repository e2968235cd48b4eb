package hazard

import (
	"fmt"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
)

// deferredByCalls is the rule module-depends-on: depends_on on a module call reaches every data
// source below it, so any pending change of a dependency leaves them all to be read during apply.
func (c *checker) deferredByCalls() []lateData {
	var late []lateData
	for call := range blocks(c.root) {
		child := call.tree.Child(call.block.Addr)
		if child == nil {
			continue
		}
		dependency := awaited(call)
		if dependency == "" {
			continue
		}
		for data := range allBlocks(child) {
			if data.block.Addr.Mode != addr.Data {
				continue
			}
			late = append(late, lateData{data, call, func(use string) finding.Hazard {
				return finding.Hazard{
					Rule: "module-depends-on",
					Cause: fmt.Sprintf("while %s has a pending change, depends_on leaves %s to be read during apply; %s is then unknown, which can force a replacement",
						dependency, data.nameFrom(call.tree), use),
					Remedy: "remove depends_on and pass the module a value of what it waits for, or read the data outside the module and pass it in",
					At:     finding.At(call.block.Body.Attributes["depends_on"].SrcRange),
				}
			}})
		}
	}
	return late
}
