resource "aws_s3_bucket" "assets" {
  bucket = "shop-assets"
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }
}

output "bucket" {
  value = aws_s3_bucket.assets.id
}

output "inventory" {
  value = { web = ["web1"] }
}
