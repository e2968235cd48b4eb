package provider

var (
	replaces = Attribute{Effect: Replaces}
	inPlace  = Attribute{Effect: InPlace}
)

var seed = map[string]attributes{
	"terraform_data":     {"input": inPlace, "triggers_replace": replaces, "output": {Computed: true}, "id": {Computed: true}},
	"null_resource":      {"triggers": replaces},
	"aws_security_group": {"name": replaces, "description": replaces, "tags": inPlace},
	"aws_iam_policy":     {"name": replaces, "description": replaces, "tags": inPlace, "policy": inPlace},
	"aws_iam_user":       {"name": inPlace, "path": inPlace, "tags": inPlace},
	"aws_route53_record": {"name": replaces, "type": replaces, "zone_id": replaces, "records": inPlace, "ttl": inPlace},
	"aws_ebs_volume":     {"availability_zone": replaces, "size": inPlace, "type": inPlace, "tags": inPlace},
}

func embedded(name string) attributes { return seed[name] }
