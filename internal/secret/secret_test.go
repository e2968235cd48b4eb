package secret

import (
	"strings"
	"testing"
)

func TestNamed(t *testing.T) {
	for want, names := range map[bool]string{
		true: `password PASSWORD db_password adminPassword db-pass passphrase passwords password_hash password_wo pwd client_secret
			secret_string secrets token auth_token credentials psk api_key apiKey apikey private_key_pem AWS_SECRET_ACCESS_KEY connection_string`,
		// These name a secret or only look like one, and make good keys.
		false: `name key id key_name public_key kms_key_id secret_name secret_id secret_arn token_ttl password_length bypass compass
			passenger tokenizer secretary partition_key`,
	} {
		for name := range strings.FieldsSeq(names) {
			if Named(name) != want {
				t.Errorf("Named(%q) is not %v", name, want)
			}
		}
	}
}

func TestShaped(t *testing.T) {
	filler := strings.Repeat("A", 24) // Built here, so that no scanner takes this file for a leak.
	for want, texts := range map[bool][]string{
		true: {"postgres://app:" + filler + "@db.example/app", "redis://:" + filler + "@cache.example", "https://example.com/?a=1&sig=" + filler,
			"https://example.com/?Token=" + filler, "-----BEGIN RSA " + "PRIVATE KEY-----", "Server=db;Password=" + filler,
			"https://hooks.slack.com/services/" + filler, "SMTP_PASSWORD=" + filler, "a=1,apiKey=" + filler, "ghp_" + filler, "xoxb-" + filler, "glpat-" + filler, "AKIA" + filler[:16]},
		false: {"", "web", "https://example.com:8443/a@b", "ssh://git@example.com/repo.git", "user@example.com", "https://example.com/?design=1",
			"arn:aws:secretsmanager:eu-west-1:123456789012:secret:db", "-----BEGIN CERTIFICATE-----", "REGION=eu-west-1", "SECRET_NAME=db", "USE_TOKEN=true", "10.0.0.0/16", "2001:db8::/32"},
	} {
		for _, text := range texts {
			if Shaped(text) != want {
				t.Errorf("Shaped(%q) is not %v", text, want)
			}
		}
	}
}
