; Adds to typescript.scm. Elements define nothing, so there is nothing to add.
