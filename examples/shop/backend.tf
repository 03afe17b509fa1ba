terraform {
  backend "s3" {
    bucket         = "states"
    key            = "shop.tfstate"
    use_lockfile   = true
    use_path_style = true
  }
}
