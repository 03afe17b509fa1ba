//go:build peers && linux

package server_test

import (
	"database/sql"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/forge"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/server/web"
	"github.com/cairn-iac/cairn/test/forges"
	"github.com/cairn-iac/cairn/test/guest"
	"github.com/cairn-iac/cairn/test/port"
	"github.com/cairn-iac/cairn/test/services"
)

// shown has what each of the tutorial's blocks must print, in their order.
var shown = [][]string{
	{"5 added"},
	{"No changes"},
	{"has moved to module.network.aws_vpc.main", "1 imported, 0 added, 0 changed, 0 destroyed"},
	{"Approved by reviewer@example.com"},
	{},
	{},
	{"exit 2", "connection_limit +=  ?50 -> 200", "Run 2 is applied", "!Run 2 is approved.*Plan:"},
	{"changed=1 .*changed=0 "},
	{"warm_up: Creating"},
	{"orders: Creation complete.*Run 3 is interrupted.*held back.*Run 4 is awaiting.*Plan: 1 to add.*is a retry of commit.*there will be two.*Run \\d+ is applied"},
	{"damaged.*exit 1.*Run \\d+ is unchanged"},
	{"connection_limit.*Run \\d+ is planned.*5 -> 200.*Run \\d+ is applied"},
	{"author@example.com.*reviewer@example.com", "author: Allow more connections for the sale", "50 -> 200.*same changes as run 1"},
	{"prevent_destroy.*exit 1.*6 destroyed.*Run \\d+ is applied"},
	{`No changes.*\npostgresql_database.shop\n$`},
}

// drill is a reader of the tutorial, with all that its first paragraphs ask for.
type drill struct {
	t                *testing.T
	home, url, aws   string
	environ, secrets []string
	site             *forges.Gitea
	server           *server
}

func TestTheTutorial(t *testing.T) {
	t.Parallel()
	d := &drill{t: t, home: t.TempDir(), url: "http://127.0.0.1:" + strconv.Itoa(port.Free()), site: forges.StartGitea(t)}
	host := guest.Light(t, 1)[0]
	d.startClouds()
	d.environ = append(slices.Clone(d.secrets), "HOME="+d.home, "CAIRN_SERVER="+d.url, "TF_CLI_CONFIG_FILE="+os.Getenv("CAIRN_LAB")+"/cli.tfrc", "TF_CLI_ARGS=-no-color", "COLUMNS=1000",
		"PATH="+strings.Join([]string{filepath.Dir(cairn), os.Getenv("CAIRN_OPENSSH") + "/bin", os.Getenv("PATH"), os.Getenv("CAIRN_POSTGRES") + "/bin"}, ":"),
		"ANSIBLE_SSH_COMMON_ARGS=-F "+host.SSHConfig, "ANSIBLE_REMOTE_USER="+host.User)
	d.site.CloneAs("author", d.path("shop"))
	must(t, os.CopyFS(d.path("shop"), os.DirFS("../../examples/shop")))
	t.Cleanup(d.stopServer)

	blocks, token := 0, regexp.QuoteMeta(d.getenv("KUBE_TOKEN"))
	for _, step := range regexp.MustCompile("(?s)```sh\n(.*?)```|<!-- by hand: (.*?) -->").FindAllStringSubmatch(d.read("../../docs/tutorial.md"), -1) {
		if byHand := step[2]; byHand != "" {
			map[string]func(){"settings": d.fillInSettings, "pull request": d.mergePullRequest, "damage": d.damageState}[byHand]()
			continue
		}
		output := d.shell(step[1])
		if matches(t, output, append(shown[blocks], "!"+token)...); t.Failed() {
			return
		}
		blocks++
	}
	if blocks != len(shown) {
		t.Errorf("the tutorial has %d blocks", blocks)
	}
	matches(t, d.read(host.Home+"/shop.conf"), "^bucket=shop-assets\n$")
	matches(t, d.shell("psql -d postgres -Atc 'SELECT datname, datconnlimit FROM pg_database'"), `shop\|200`, "reports")
	matches(t, d.fromAWS("/states/shop.tfstate"), "encrypted_data", "!postgresql")
	matches(t, d.fromAWS("/"), "states", "!shop-assets")
}

func (d *drill) path(name string) string { return filepath.Join(d.home, name) }

func (d *drill) read(path string) string {
	data, err := os.ReadFile(path)
	must(d.t, err)
	return string(data)
}

func (d *drill) getenv(name string) string {
	return strings.TrimSuffix(d.shell("printenv "+name), "\n")
}

func (d *drill) startClouds() {
	aws := services.Start(d.t, "moto")[0]
	host, number, err := net.SplitHostPort(services.Start(d.t, "postgres")[0].Address)
	must(d.t, err)
	// The provider puts the account's ID before the name of S3's host, which only a proxy keeps on loopback.
	d.aws = "http://" + aws.Address
	d.secrets = slices.Concat(aws.Environ, services.Kubernetes(d.t), []string{
		"HTTP_PROXY=" + d.aws, "AWS_ACCESS_KEY_ID=drill-user", "AWS_SECRET_ACCESS_KEY=drill-secret", "AWS_REGION=us-east-1", "PGHOST=" + host, "PGPORT=" + number, "PGUSER=admin", "PGSSLMODE=disable",
	})
}

func (d *drill) fromAWS(path string) string {
	request, err := http.NewRequest(http.MethodGet, d.aws+path, nil)
	must(d.t, err)
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/s3/aws4_request, SignedHeaders=host, Signature=0")
	response, err := http.DefaultClient.Do(request)
	must(d.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(d.t, err)
	return string(data)
}

// shell runs commands with the variables and functions that the earlier ones have left.
func (d *drill) shell(commands string) string {
	d.t.Helper()
	began := time.Now()
	cmd := exec.Command("bash", "-ec", "[ ! -e ~/left ] || . ~/left\n"+commands+"\n{ export -p; declare -f; } >~/left")
	cmd.Dir, cmd.Env = d.path("shop"), d.environ
	// A pipe would stay open for as long as what the commands leave running.
	log, err := os.Create(filepath.Join(d.t.TempDir(), "output"))
	must(d.t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	err = cmd.Run()
	output := d.read(log.Name())
	if d.t.Logf("%s\n(%s)\n%s", commands, time.Since(began).Round(time.Second), output); err != nil {
		d.t.Fatal(err)
	}
	return output
}

func (d *drill) stopServer() {
	text, _ := os.ReadFile(d.path("server.pid")) // It may not have started.
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		if program, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/exe"); program == cairn {
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have ended just now.
		}
	}
}

func (d *drill) fillInSettings() {
	link := ""
	eventually(d.t, "a sign-in link", func() bool {
		log, _ := os.ReadFile(d.path("server.log")) // It is not there at first.
		link = string(regexp.MustCompile(`/login/link\S+`).Find(log))
		return link != ""
	})
	s := &server{t: d.t, url: d.url}
	d.server, s.admin = s, s.signIn(d.url+link)
	s.connect(d.site)
	s.admin.do("POST /api/teams/app/stacks", web.NewStack{Name: "shop", Settings: model.Settings{Repository: "infra"}})
	for _, variable := range d.secrets {
		name, value, _ := strings.Cut(variable, "=")
		s.admin.do("PUT /api/stacks/app/shop/variables", model.Variable{Name: name, Kind: "env", Value: value, Secret: name == "KUBE_TOKEN" || name == "AWS_SECRET_ACCESS_KEY"})
	}
	s.admin.do("PUT /api/stacks/app/shop/variables", model.Variable{Name: "passphrase", Kind: "input", Value: d.getenv("TF_VAR_passphrase"), Secret: true})
	d.environ = append(d.environ, "ADMIN="+s.admin.token, "REVIEWER="+s.member("reviewer", model.Approver).token, "MAINTAINER="+s.member("maintainer", model.Planner).token)
}

func (d *drill) mergePullRequest() {
	pull := d.site.OpenPull("author", "sale", false)
	d.server.admin.await("shop", 1, model.Planned)
	awaitStatus(d.t, d.site, strings.TrimSpace(d.shell("git rev-parse HEAD")), forge.Success, "1 to change")
	awaitComment(d.t, d.site, pull, "postgresql_database.shop")
	d.site.Merge("reviewer", pull)
	d.server.admin.await("shop", 2, model.Awaiting)
}

func (d *drill) damageState() {
	database, err := sql.Open("sqlite", filepath.Join(d.path("cairn"), db.FileName)+"?_pragma=busy_timeout(60000)")
	must(d.t, err)
	defer database.Close()
	_, err = database.Exec(`UPDATE blobs SET sealed = substr(sealed, 1, 500) WHERE folder = 'states'`)
	must(d.t, err)
}
