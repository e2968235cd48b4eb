package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// cloud is as much of S3, GCS, Consul, Kubernetes and HCP Terraform as the engines need in order to keep state. It records each write.
type cloud struct {
	workspaces string // The folder with a NAME.tfstate for each workspace of HCP Terraform.
	keys       string // The folder with a file for each key of Consul.
	secrets    string // The folder with a file for each workspace in Kubernetes.

	mu      sync.Mutex
	objects map[string][]byte
	writes  []string
}

var clouds sync.Map // By script.

func cloudCommand(ts *testscript.TestScript, files []string) {
	c := &cloud{workspaces: ts.MkAbs("hcp"), keys: ts.MkAbs("consul"), secrets: ts.MkAbs("secrets"), objects: map[string][]byte{}}
	server := httptest.NewServer(c)
	clouds.Store(ts, c)
	ts.Defer(server.Close)
	host := server.Listener.Addr().String()
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(strings.ReplaceAll(ts.ReadFile(file), "CLOUD", host)), 0o600))
	}
	settings := filepath.Join(ts.Getenv("TMPDIR"), "cloud.tfrc")
	services := fmt.Sprintf(`host %q { services = { "tfe.v2" = %q, "tfe.v2.1" = %[2]q, "state.v2" = %[2]q } }`, host, server.URL+"/hcp/")
	ts.Check(os.WriteFile(settings, fmt.Appendf(nil, "%s\ncredentials %q { token = \"made-up\" }\n", services, host), 0o600))
	// As the proxy it refuses whatever is meant for another host.
	for name, value := range map[string]string{
		"TF_CLI_CONFIG_FILE": settings, "HTTP_PROXY": server.URL, "HTTPS_PROXY": server.URL, "GCE_METADATA_HOST": host, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		ts.Setenv(name, value)
	}
}

func frozenCommand(ts *testscript.TestScript, args []string) {
	value, _ := clouds.Load(ts)
	takeWrites := func() (writes []string) {
		c := value.(*cloud)
		c.mu.Lock()
		defer c.mu.Unlock()
		writes, c.writes = c.writes, nil
		return writes
	}
	if _, err := strconv.Atoi(args[0]); err != nil {
		args = append([]string{"0"}, args...)
	}
	takeWrites()
	statusCommand(ts, args)
	if writes := takeWrites(); len(writes) > 0 {
		ts.Fatalf("it wrote to the cloud: %q", writes)
	}
}

func (c *cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.Method == http.MethodConnect || r.URL.Host != "" {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	if status, reply := refusal(r); status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		c.writes = append(c.writes, r.Method+" "+r.URL.Path)
	}
	serve := c.gcs
	switch {
	case strings.HasPrefix(r.URL.Path, "/s3/"):
		serve = c.s3
	case strings.HasPrefix(r.URL.Path, "/hcp/"):
		serve = c.hcp
	case strings.HasPrefix(r.URL.Path, "/v1/"):
		serve = c.consul
	case strings.HasPrefix(r.URL.Path, "/k8s/"):
		w.Header().Set("Content-Type", "application/json")
		serve = c.kubernetes
	}
	w.Header().Set("X-Consul-Index", "1")
	w.Header().Set("X-Consul-LastContact", "0")
	w.Header().Set("TFP-API-Version", "2.6")
	reply, found := serve(r)
	if !found {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = io.WriteString(w, reply)
}

// invalidLabel finds a name that starts with an underscore, in protobuf.
var invalidLabel = regexp.MustCompile(`\n.(_\w+)\x12`)

// refusal denies a list of the bucket "unlisted", and rejects an object with an invalid label as Kubernetes does.
func refusal(r *http.Request) (status int, reply string) {
	if strings.TrimSuffix(r.URL.Path, "/") == "/s3/unlisted" {
		return http.StatusForbidden, "<Error><Code>AccessDenied</Code></Error>"
	}
	if r.Method != http.MethodPost || !strings.HasPrefix(r.URL.Path, "/k8s/") {
		return 0, ""
	}
	body, _ := io.ReadAll(r.Body)
	if label := invalidLabel.FindSubmatch(body); label != nil {
		return http.StatusUnprocessableEntity, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Status", "status": "Failure", "message": "invalid label %s"}`, label[1])
	}
	return 0, ""
}

// each joins the objects under a prefix.
func (c *cloud) each(prefix, format, separator string) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(c.objects)) {
		if strings.HasPrefix(name, prefix) {
			entries = append(entries, fmt.Sprintf(format, name))
		}
	}
	return strings.Join(entries, separator)
}

func (c *cloud) s3(r *http.Request) (string, bool) {
	_, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/s3/"), "/")
	switch {
	case name == "":
		return "<ListBucketResult>" + c.each(r.FormValue("prefix"), "<Contents><Key>%s</Key></Contents>", "") + "</ListBucketResult>", true
	case r.Method == http.MethodPut:
		c.objects[name], _ = io.ReadAll(r.Body)
		return "", true
	case c.objects[name] == nil:
		return "<Error><Code>NoSuchKey</Code></Error>", false
	}
	return string(c.objects[name]), true
}

var gcsObject = regexp.MustCompile(`^/(?:(?:upload/)?storage/v1/b/states/o/?|states/)(.*)`)

func (c *cloud) gcs(r *http.Request) (string, bool) {
	const about = `{"bucket": "states", "generation": "1", "name": %q}`
	match := gcsObject.FindStringSubmatch(r.URL.Path)
	switch {
	case match == nil:
	case r.Method == http.MethodPost:
		_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
		var parts [2][]byte // What the object is called, and what it holds.
		for i, reader := 0, multipart.NewReader(r.Body, parameters["boundary"]); i < len(parts); i++ {
			if part, err := reader.NextPart(); err == nil {
				parts[i], _ = io.ReadAll(part)
			}
		}
		var object struct{ Name string }
		_ = json.Unmarshal(parts[0], &object)
		c.objects[object.Name] = parts[1]
		return fmt.Sprintf(about, object.Name), true
	case match[1] == "":
		return `{"items": [` + c.each(r.FormValue("prefix"), about, ",") + "]}", true
	case c.objects[match[1]] == nil:
	case r.Method == http.MethodDelete:
		delete(c.objects, match[1])
		return "", true
	case strings.HasPrefix(r.URL.Path, "/storage/") && r.FormValue("alt") != "media":
		return fmt.Sprintf(about, match[1]), true
	default:
		return string(c.objects[match[1]]), true
	}
	return `{"error": {"code": 404}}`, false
}

// consul can only be read.
func (c *cloud) consul(r *http.Request) (string, bool) {
	name, isKey := strings.CutPrefix(r.URL.Path, "/v1/kv/")
	if !isKey || r.Method != http.MethodGet {
		return "", false
	}
	if r.URL.Query().Has("keys") {
		keys, _ := fs.Glob(os.DirFS(c.keys), name+"*")
		text, _ := json.Marshal(keys)
		return string(text), true
	}
	value, err := os.ReadFile(filepath.Join(c.keys, name))
	return fmt.Sprintf(`[{"Key": %q, "Value": %q}]`, name, base64.StdEncoding.EncodeToString(value)), err == nil
}

// kubernetes can only be read. Its secrets have the suffix "app", and no labels but the backend's own.
func (c *cloud) kubernetes(r *http.Request) (string, bool) {
	var items []string
	workspaces, _ := fs.Glob(os.DirFS(c.secrets), "*")
	for _, workspace := range workspaces {
		labels := map[string]string{"tfstate": "true", "tfstateSecretSuffix": "app", "tfstateWorkspace": workspace, "app.kubernetes.io/managed-by": "terraform"}
		var packed bytes.Buffer
		state, _ := os.ReadFile(filepath.Join(c.secrets, workspace))
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(state)
		_ = writer.Close()
		labelsText, _ := json.Marshal(labels)
		name := "tfstate-" + workspace + "-app"
		secret := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": %q, "labels": %s}, "data": {"tfstate": %q}}`,
			name, labelsText, base64.StdEncoding.EncodeToString(packed.Bytes()))
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/secrets/"+name) {
			return secret, true
		}
		if !slices.ContainsFunc(strings.Split(r.FormValue("labelSelector"), ","), func(term string) bool {
			label, value, _ := strings.Cut(term, "=")
			return labels[label] != value
		}) {
			items = append(items, secret)
		}
	}
	if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/secrets") {
		return `{"apiVersion": "v1", "kind": "SecretList", "items": [` + strings.Join(items, ",") + "]}", true
	}
	return "", false
}

var hcpWorkspace = regexp.MustCompile(`^/hcp/(?:organizations/acme/workspaces/|workspaces/ws-)([\w-]+)(.*)`)

// hcp can only be read. Its workspaces would run a plan remotely.
func (c *cloud) hcp(r *http.Request) (string, bool) {
	resource := func(kind, id, attributes string) (string, bool) {
		return fmt.Sprintf(`{"data": {"type": %q, "id": %q, "attributes": {%s}}}`, kind, id, attributes), true
	}
	match := hcpWorkspace.FindStringSubmatch(r.URL.Path)
	switch {
	case r.Method != http.MethodGet:
		return "", false
	case strings.HasSuffix(r.URL.Path, "/entitlement-set"):
		return resource("entitlement-sets", "acme", `"operations": true, "state-storage": true`)
	case r.URL.Path == "/hcp/organizations/acme/workspaces": // Each has the tag "app", and no binding for it.
		files, _ := fs.Glob(os.DirFS(c.workspaces), "*.tfstate")
		for i, file := range files {
			files[i] = fmt.Sprintf(`{"type": "workspaces", "id": "ws-%s", "attributes": {"name": %[1]q}}`, strings.TrimSuffix(file, ".tfstate"))
		}
		return `{"data": [` + strings.Join(files, ",") + `], "meta": {"pagination": {"current-page": 1, "total-pages": 1}}}`, true
	case match == nil:
		return "", r.URL.Path == "/hcp/ping"
	}
	state, err := os.ReadFile(filepath.Join(c.workspaces, match[1]+".tfstate"))
	switch {
	case err != nil:
		return "", false
	case match[2] == "":
		return resource("workspaces", "ws-"+match[1], fmt.Sprintf(
			`"name": %q, "tag-names": ["app"], "execution-mode": "remote", "operations": true, "terraform-version": "latest", "permissions": {"can-queue-run": true}`, match[1]))
	case match[2] == "/current-state-version":
		return resource("state-versions", "sv-1", fmt.Sprintf(`"hosted-state-download-url": "http://%s/hcp/workspaces/ws-%s/download"`, r.Host, match[1]))
	case match[2] == "/download":
		return string(state), true
	}
	return `{"data": []}`, true
}
