package provider

import (
	"slices"
	"strings"
)

// Prose reports whether the argument, or one around it, describes an object to people: a description, tags or labels.
// That says nothing of its effect: a description replaces some objects.
func Prose(path string) bool {
	for name := range strings.SplitSeq(strings.ToLower(path), ".") {
		switch name {
		case "tags", "tags_all", "tag", "labels", "annotations", "description", "comment", "comments", "note", "notes":
			return true
		}
	}
	return false
}

// effectByName goes by the last word of the innermost name that tells anything.
func effectByName(path string) Effect {
	if Prose(path) {
		return InPlace
	}
	for _, name := range slices.Backward(strings.Split(strings.ToLower(path), ".")) {
		switch name {
		case "display_name", "policy_document", "policy_data", "filename":
			return InPlace
		case "name_prefix", "keepers", "triggers":
			return Replaces
		}
		switch name[strings.LastIndexByte(name, '_')+1:] {
		case "tag", "tags", "labels", "annotations", "description", "policy", "policies", "environment", "variables", "settings",
			"hash", "message", "version", "size", "gb", "capacity", "count", "timeout", "ttl", "seconds", "days", "weight", "enabled",
			"iops", "throughput", "memory", "ram", "cpu", "cpus", "cores", "replicas", "limit", "threshold", "period", "interval", "retention":
			return InPlace
		case "name", "namespace", "zone", "region", "location", "project", "scope", "id":
			return Replaces
		}
	}
	return Unknown
}

// Setting reports whether an argument's name suggests a value that many objects share, and that names none.
func Setting(path string) bool {
	switch subject(path) {
	case "size", "gb", "type", "kind", "class", "tier", "sku", "version", "engine", "runtime", "ami", "image", "flavor", "zone", "region", "location",
		"protocol", "mode", "length", "enabled", "algorithm", "capacity", "count", "timeout", "ttl", "seconds", "days":
		return true
	}
	return false
}

// Scope reports whether an argument's name says where an object stands, as many others may.
func Scope(path string) bool {
	switch subject(path) {
	case "az", "zone", "region", "location", "project", "namespace", "group", "vpc", "network", "subnet", "subnetwork", "env", "environment", "team":
		return true
	}
	return false
}

// Kin reports whether a word names another type of the same service, as "function" does for aws_lambda_alias.
func Kin(resourceType, word string) bool {
	words := strings.Split(resourceType, "_")
	for n := len(words); n > 0 && !Verbatim(resourceType); n-- {
		prefix := strings.Join(words[:n], "_")
		if n < len(words) && n > 1 && strings.HasSuffix(prefix, "_"+word) || prefix+"_"+word != resourceType && embedded(prefix+"_"+word) != nil {
			return true
		}
	}
	return false
}

// Locates reports whether a zone or a location is a part of an object's name, as at Google, and not only its place.
func Locates(resourceType, path string) bool {
	return strings.HasPrefix(resourceType, "google_") && (path == "zone" || path == "location") && resourceType != "google_storage_bucket"
}

// subject is the last word of a path, but for a final _id or _name.
func subject(path string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), "_id"), "_name")
	return name[strings.LastIndexAny(name, "._")+1:]
}

// Verbatim reports whether a type's objects live only in state, which has their arguments as they were given.
func Verbatim(resourceType string) bool {
	name, _, _ := strings.Cut(resourceType, "_")
	return resourceType == "terraform_data" || slices.Contains([]string{"null", "random", "time", "tls"}, name)
}

// ListsNames reports whether an attribute of a data source holds names, which are strings where ids may be numbers.
func ListsNames(attribute string) bool {
	return attribute == "names" || strings.HasSuffix(attribute, "_names")
}
