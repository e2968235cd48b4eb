package report

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The part of SARIF 2.1.0 that tfmod uses.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
		ColumnKind  string            `json:"columnKind"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID    string    `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifInvocation struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifResult `json:"toolExecutionNotifications,omitempty"`
	}
	// A notification is a result without a rule.
	sarifResult struct {
		RuleID       string            `json:"ruleId,omitempty"`
		RuleIndex    *int              `json:"ruleIndex,omitempty"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

func (d *Document) sarif() sarifLog {
	run := sarifRun{Results: []sarifResult{}, ColumnKind: "unicodeCodePoints"}
	run.Tool.Driver = sarifDriver{Name: "tfmod", Version: d.ToolVersion, Rules: each(rules, func(r rule) sarifRule {
		return sarifRule{ID: r.id, Short: sarifText{r.summary}, Full: sarifText{r.summary + ". " + r.help}, Help: sarifText{r.help}}
	})}
	for _, a := range d.alerts() {
		// No line number, so that an alert survives edits above it.
		sum := sha256.Sum256([]byte(a.rule + "\x00" + path.Dir(a.at.File) + "\x00" + a.address))
		result := sarifResult{
			RuleID: a.rule, Level: a.level(), Message: sarifMessage(a.message), Locations: sarifLocations(a.at),
			Fingerprints: map[string]string{"tfmodBlock/v1": hex.EncodeToString(sum[:16])},
		}
		if i := slices.IndexFunc(rules, func(r rule) bool { return r.id == a.rule }); i >= 0 {
			result.RuleIndex = &i
		}
		run.Results = append(run.Results, result)
	}
	invocation := sarifInvocation{Successful: len(d.Errors) == 0}
	for _, warning := range d.destroyWarnings() {
		invocation.Notifications = append(invocation.Notifications, sarifResult{Level: "warning", Message: sarifMessage(warning)})
	}
	for _, gap := range d.Gaps {
		invocation.Notifications = append(invocation.Notifications, sarifResult{
			Level: "warning", Message: sarifMessage(notRead + joined("; ", gap.Cause, gap.Remedy)), Locations: sarifLocations(gap.At),
		})
	}
	for _, reason := range d.Errors {
		invocation.Notifications = append(invocation.Notifications, sarifResult{
			Level: "error", Message: sarifMessage(joined("; ", reason.Cause, reason.Remedy)), Locations: sarifLocations(reason.At),
		})
	}
	run.Invocations = []sarifInvocation{invocation}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// In a SARIF message, brackets make a link and braces a placeholder.
var sarifSyntax = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifMessage(text string) sarifText { return sarifText{sarifSyntax.Replace(Plain(text))} }

func sarifLocations(at Location) []sarifLocation {
	if at.File == "" {
		return nil
	}
	uri := url.URL{Path: at.File}
	if filepath.IsAbs(filepath.FromSlash(at.File)) {
		uri = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(at.File, "/")}
	}
	var location sarifLocation
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region.Line, location.Physical.Region.Column = max(at.Line, 1), at.Column
	return []sarifLocation{location}
}
