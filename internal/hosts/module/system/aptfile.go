package system

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// installFile installs the package of a file or a URL, with its dependencies. apt-get takes only a path that ends in .deb for a file.
func (a *apt) installFile() (err error) {
	folder, err := a.Must(`_folder=$(mktemp -d) && printf %s "$_folder"`)
	if err != nil {
		return err
	}
	defer func() {
		if _, removal := a.Must(`rm -rf "$1"`, folder); removal != nil {
			err = errors.Join(err, removal)
		}
	}()
	file := folder + "/package.deb"
	if err := a.placeFile(file); err != nil {
		return err
	}
	out, err := tool(a.Call, "dpkg-deb", "--show", "--showformat=${Package}:${Architecture} ${Version}", file)
	if err != nil {
		return fmt.Errorf("deb is no package: %w", err)
	}
	if _, err := a.refresh(); err != nil {
		return err
	}
	name, version, _ := strings.Cut(out.Stdout, " ")
	if p := a.find(name); p.installed() && p.version == version {
		return nil
	}
	return a.change(append(a.installOptions(), "install", "--", file)...)
}

func (a *apt) placeFile(file string) error {
	if source := a.String("deb"); strings.Contains(source, "://") {
		answer, err := curl(a.Call, curlSettings{"url", source, "output", file, "location", "", "connect-timeout", "30"}, "")
		if err == nil && answer.status != http.StatusOK {
			err = fmt.Errorf("deb could not be downloaded: %s", answer.message)
		}
		return err
	}
	source, err := a.Path("deb")
	if err == nil {
		_, err = a.Must(`case $1 in /*) ln -s "$1" "$2" ;; *) ln -s "$PWD/$1" "$2" ;; esac`, source, file)
	}
	return err
}
