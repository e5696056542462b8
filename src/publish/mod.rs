//! What the service will do with the open files. It states facts; the checks judge them.

pub(crate) mod routes;
