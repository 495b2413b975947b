package io.sfmirror.describe;

/** Who asks Salesforce. A describe differs by org, by user and by API version. */
public record Caller(String orgId, String user, int apiVersion) {}
