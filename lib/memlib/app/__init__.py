"""What joins the other folders into the features that programs offer."""
