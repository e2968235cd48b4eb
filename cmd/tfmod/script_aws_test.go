package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// awsCommand runs moto and the real AWS provider until the script ends. The engines attach to that one
// provider, since starting it for each of their calls would take most of the time.
func awsCommand(ts *testscript.TestScript, _ []string) {
	moto, provider := exec.Command(tool(ts, "moto_server"), "-H", "127.0.0.1", "-p", "0"), exec.Command(tool(ts, "terraform-provider-aws"), "-debug")
	endpoint := serve(ts, moto, `Running on (http://127.0.0.1:\d+)`)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		ts.Setenv(name, value)
		provider.Env = append(provider.Env, name+"="+value)
	}
	provider.Env = append(provider.Env, "TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_PROVIDER_AWS=off")
	var attach map[string]json.RawMessage
	ts.Check(json.Unmarshal([]byte(serve(ts, provider, `TF_REATTACH_PROVIDERS='(.*)'`)), &attach))
	attach["registry.opentofu.org/hashicorp/aws"] = attach["registry.terraform.io/hashicorp/aws"]
	both, err := json.Marshal(attach)
	ts.Check(err)
	ts.Setenv("TF_REATTACH_PROVIDERS", string(both))
	serveBucket(ts, endpoint)
}

// serveBucket makes the bucket "states", and puts a proxy before it that lists each write in the file s3-writes.
func serveBucket(ts *testscript.TestScript, endpoint string) {
	request, err := http.NewRequest(http.MethodPut, endpoint+"/states", nil)
	ts.Check(err)
	response, err := http.DefaultClient.Do(request)
	ts.Check(err)
	ts.Check(response.Body.Close())

	target, err := url.Parse(endpoint)
	ts.Check(err)
	proxy, file := httputil.NewSingleHostReverseProxy(target), ts.MkAbs("s3-writes")
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			mu.Lock()
			earlier, _ := os.ReadFile(file)
			_ = os.WriteFile(file, append(earlier, r.Method+" "+r.URL.Path+"\n"...), 0o666)
			mu.Unlock()
		}
		proxy.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("AWS_ENDPOINT_URL_S3", server.URL)
}

// serve runs a program until the script ends, and returns the group of the first line of its output that matches ready.
func serve(ts *testscript.TestScript, program *exec.Cmd, ready string) string {
	output, input, err := os.Pipe()
	ts.Check(err)
	program.Stdout, program.Stderr = input, input
	program.Env = append(program.Env, "HOME="+ts.Getenv("HOME"), "TMPDIR="+ts.Getenv("TMPDIR"))
	ts.Check(program.Start())
	ts.Check(input.Close())
	ts.Defer(func() { _, _, _ = program.Process.Kill(), program.Wait(), output.Close() })
	defer time.AfterFunc(3*time.Minute, func() { _ = program.Process.Kill() }).Stop()

	pattern := regexp.MustCompile(ready)
	for lines := bufio.NewScanner(output); lines.Scan(); ts.Logf("%s", lines.Text()) {
		if match := pattern.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return match[1]
		}
	}
	ts.Fatalf("%s did not get ready", program.Path)
	return ""
}
