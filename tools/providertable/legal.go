package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// legalValues is for common types that cannot be planned with made-up text, and whose errors do not say what would do.
// Each word is PATH=VALUE,VALUE; an argument outside any block is then always set.
var legalValues = map[string]string{
	"aws_elasticache_cluster":              "engine=redis,memcached engine_version=7.0,7.1",
	"aws_elasticache_replication_group":    "engine=redis,valkey engine_version=7.0,7.1",
	"aws_lightsail_instance":               "availability_zone=us-east-1a,us-east-1b",
	"aws_network_acl":                      "ingress.protocol=6,17 egress.protocol=6,17",
	"aws_kinesis_firehose_delivery_stream": "destination=extended_s3,http_endpoint",
	"azurerm_backup_policy_file_share":     "backup.frequency=Daily,Hourly",
	"azurerm_backup_policy_vm":             "backup.frequency=Daily,Weekly",
	"azurerm_container_registry":           "sku=Premium,Standard",
	"azurerm_databricks_workspace":         "sku=premium,standard",
	"azurerm_monitor_activity_log_alert":   "location=global,westeurope",
	"azurerm_postgresql_flexible_server":   "sku_name=GP_Standard_D2s_v3,GP_Standard_D4s_v3 version=15,16 storage_mb=32768,65536 storage_tier=P30,P40",
	"azurerm_redis_cache":                  "sku_name=Standard,Basic family=C,C capacity=1,2",
}

func (p *prober) takeLegalValues() {
	for word := range strings.FieldsSeq(legalValues[p.typeName]) {
		path, values, _ := strings.Cut(word, "=")
		if n := p.root.find(path); n != nil {
			n.legal, n.required = strings.Split(values, ","), n.required || n.path == n.name()
		}
	}
}

var (
	enumError  = regexp.MustCompile(`Path: ([^\n]+)\nGiven Value: [^\n]*\nValid Values: \[([^\]]+)\]`)
	index      = regexp.MustCompile(`\[.*\]`)
	identifier = regexp.MustCompile(`[a-z][a-z0-9_]+`)
)

// learnLegalValues reports whether an error lists the values of an argument that had none yet.
func (p *prober) learnLegalValues(err error) bool {
	match := enumError.FindStringSubmatch(err.Error())
	if match == nil {
		return false
	}
	n := p.root.find(index.ReplaceAllString(match[1], ""))
	if n == nil || n.legal != nil {
		return false
	}
	n.legal = strings.Fields(match[2])
	return true
}

// requireMentioned sets from now on the first optional argument that an error names, and reports whether there is one.
func (p *prober) requireMentioned(err error) bool {
	for _, name := range identifier.FindAllString(err.Error(), -1) {
		if n := p.root.find(name); n != nil && n.settable && !n.required && name != "id" {
			n.required = true
			return true
		}
	}
	return false
}

// respell takes the next spelling for a required argument whose made-up text an error quotes.
func (p *prober) respell(err error) bool {
	for _, n := range slices.Concat(p.root.levels()...) {
		if n.required && n.valueType == cty.String && n.legal == nil && n.spelling+1 < len(spellings) && strings.Contains(err.Error(), n.sample(1, 0).AsString()) {
			n.spelling++
			return true
		}
	}
	return false
}

// sample is version 1 or 2 of the value of an argument that is not broken down into nodes.
func (n *node) sample(version, attempt int) cty.Value {
	if len(n.legal) > 0 {
		element := n.valueType
		if element.IsCollectionType() {
			element = element.ElementType()
		}
		if v, err := convert.Convert(cty.StringVal(n.legal[(version-1)%len(n.legal)]), element); err == nil {
			return collectionOf(n.valueType, v)
		}
	}
	return sample(n.valueType, n.name(), version, n.spelling+attempt)
}
