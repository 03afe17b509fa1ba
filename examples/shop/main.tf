terraform {
  required_providers {
    aws        = { source = "hashicorp/aws", version = "~> 6.0" }
    kubernetes = { source = "hashicorp/kubernetes", version = "~> 3.0" }
    postgresql = { source = "cyrilgdn/postgresql", version = "~> 1.26" }
    time       = { source = "hashicorp/time", version = "~> 0.14" }
  }
}

provider "aws" {
  s3_use_path_style = true
}

resource "postgresql_database" "shop" {
  name             = "shop"
  connection_limit = 50

  lifecycle {
    prevent_destroy = true
  }
}
