package main

import (
	"encoding/base64"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
)

const madeUpGUID = "00000000-0000-0000-0000-000000000001"

// settings has the provider blocks, in JSON, of the providers that need one. MOCK stands for the mock's URL.
var settings = map[string]string{
	"aws": `{"region": "us-east-1", "access_key": "probe", "secret_key": "probe", "max_retries": 1,
		"skip_credentials_validation": true, "skip_metadata_api_check": "true", "skip_requesting_account_id": true, "skip_region_validation": true}`,
	"azurerm": `{"features": [{}], "subscription_id": "` + madeUpGUID + `", "tenant_id": "` + madeUpGUID + `", "client_id": "` + madeUpGUID + `",
		"use_cli": false, "use_msi": true, "msi_endpoint": "MOCK/token", "resource_provider_registrations": "none"}`,
	"google": `{"access_token": "probe", "project": "probe", "region": "us-east1", "zone": "us-east1-b"}`,
	"github": `{"base_url": "MOCK/"}`,
}

// environment is all that a provider gets: no credentials, an empty home, and the mock as its endpoint or proxy.
func environment(mockURL, home string) []string {
	return []string{
		"HOME=" + home, "HTTP_PROXY=" + mockURL, "HTTPS_PROXY=" + mockURL,
		"AWS_ENDPOINT_URL=" + mockURL, "AWS_EC2_METADATA_DISABLED=true",
		"GCE_METADATA_HOST=" + strings.TrimPrefix(mockURL, "http://"),
		"ARM_PROVIDER_ENHANCED_VALIDATION=false",
		"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "GOGC=400",
	}
}

// mock hands azurerm a made-up token, and aws the table that it reads while it plans one.
// It refuses every other request in a way that is not retried.
func mock(w http.ResponseWriter, r *http.Request) {
	slog.Debug("request", "method", r.Method, "host", r.Host, "path", r.URL.Path)
	switch {
	case r.URL.Path == "/token":
		claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"oid": %[1]q, "tid": %[1]q, "appid": %[1]q}`, madeUpGUID))
		fmt.Fprintf(w, `{"access_token": "e30.%s.probe", "token_type": "Bearer", "expires_in": "86400"}`, claims)
	case strings.HasSuffix(r.Header.Get("X-Amz-Target"), ".DescribeTable"):
		fmt.Fprint(w, `{"Table": {}}`)
	default:
		w.WriteHeader(http.StatusBadRequest)
	}
}
