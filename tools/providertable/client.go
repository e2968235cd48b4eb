package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server" // Registers the messages, whose Go types are internal.
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

const (
	callTimeout   = 2 * time.Minute
	maxMessage    = 1 << 30
	pluginCookie  = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
	engineVersion = "1.11.5"
)

// errCrashed says that the provider died or hung on made-up values. It has been started again.
var errCrashed = errors.New("the provider crashed")

// client speaks protocol 5 to one running provider.
type client struct {
	program  string
	env      []string
	settings string // The provider block, in JSON.

	process *plugin.Client
	conn    *grpc.ClientConn
	schemas schemas
}

type connector struct{ plugin.NetRPCUnsupportedPlugin }

func (connector) GRPCServer(*plugin.GRPCBroker, *grpc.Server) error { return errors.ErrUnsupported }

func (connector) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}

type dynamicValue struct {
	Msgpack []byte `json:"msgpack"`
}

type attributePath struct {
	Steps []struct{ AttributeName string }
}

// String leaves out the indexes.
func (p attributePath) String() string {
	var names []string
	for _, step := range p.Steps {
		if step.AttributeName != "" {
			names = append(names, step.AttributeName)
		}
	}
	return strings.Join(names, ".")
}

type diagnostics []struct{ Severity, Summary, Detail string }

func (all diagnostics) err() error {
	for _, d := range all {
		if d.Severity == "ERROR" {
			return fmt.Errorf("%s: %s", d.Summary, d.Detail)
		}
	}
	return nil
}

// start runs and configures the provider.
func (c *client) start() error {
	command := exec.Command(c.program)
	command.Env = c.env
	c.process = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  plugin.HandshakeConfig{MagicCookieKey: "TF_PLUGIN_MAGIC_COOKIE", MagicCookieValue: pluginCookie},
		VersionedPlugins: map[int]plugin.PluginSet{5: {"provider": connector{}}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd:              command,
		SkipHostEnv:      true, // The user's credentials stay out.
		Logger:           hclog.NewNullLogger(),
	})
	rpc, err := c.process.Client()
	if err != nil {
		return err
	}
	c.conn = rpc.(*plugin.GRPCClient).Conn
	if c.schemas.ResourceSchemas == nil {
		if err := c.call("GetSchema", "GetProviderSchema", struct{}{}, &c.schemas); err != nil {
			return err
		}
	}
	return c.configure()
}

func (c *client) stop() { c.process.Kill() }

func (c *client) configure() error {
	root := c.schemas.Provider.Block.node("")
	settings, err := ctyjson.Unmarshal([]byte(c.settings), root.valueType)
	if err != nil {
		return fmt.Errorf("its settings: %w", err)
	}
	config, err := encode(root.withEmptyBlocks(settings), root.valueType)
	if err != nil {
		return err
	}
	var response struct{ Diagnostics diagnostics }
	request := map[string]any{"terraformVersion": engineVersion, "config": config}
	if err := c.call("Configure", "Configure", request, &response); err != nil {
		return err
	}
	return response.Diagnostics.err()
}

// plan asks what the provider would do to bring an object from prior to config, and which paths replace it.
func (c *client) plan(typeName string, t cty.Type, prior, proposed, config cty.Value) (planned cty.Value, replacing []string, err error) {
	request := map[string]any{"typeName": typeName}
	for name, v := range map[string]cty.Value{"priorState": prior, "proposedNewState": proposed, "config": config} {
		if request[name], err = encode(v, t); err != nil {
			return cty.NilVal, nil, err
		}
	}
	var response struct {
		PlannedState    dynamicValue
		RequiresReplace []attributePath
		Diagnostics     diagnostics
	}
	err = c.call("PlanResourceChange", "PlanResourceChange", request, &response)
	if code := status.Code(err); code == codes.Unavailable || code == codes.DeadlineExceeded {
		c.stop()
		if err := c.start(); err != nil {
			return cty.NilVal, nil, fmt.Errorf("%w, and did not start again: %w", errCrashed, err)
		}
		return cty.NilVal, nil, errCrashed
	}
	if err := errors.Join(err, response.Diagnostics.err()); err != nil {
		return cty.NilVal, nil, err
	}
	for _, path := range response.RequiresReplace {
		replacing = append(replacing, path.String())
	}
	planned, err = msgpack.Unmarshal(response.PlannedState.Msgpack, t)
	return planned, replacing, err
}

func encode(v cty.Value, t cty.Type) (dynamicValue, error) {
	packed, err := msgpack.Marshal(v, t)
	return dynamicValue{packed}, err
}

// call passes request and response through JSON, to and from the registered messages.
func (c *client) call(method, message string, request, response any) error {
	var messages [2]protoreflect.ProtoMessage
	for i, part := range []string{"Request", "Response"} {
		t, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("tfplugin5." + message + "." + part))
		if err != nil {
			return err
		}
		messages[i] = t.New().Interface()
	}
	text, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if err := protojson.Unmarshal(text, messages[0]); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	if err := c.conn.Invoke(ctx, "/tfplugin5.Provider/"+method, messages[0], messages[1], grpc.MaxCallRecvMsgSize(maxMessage)); err != nil {
		return err
	}
	if text, err = protojson.Marshal(messages[1]); err != nil {
		return err
	}
	return json.Unmarshal(text, response)
}
