package io.sfmirror.files;

/**
 * A file that has been downloaded and checked.
 *
 * @param revision that of the {@link Body} which it holds
 */
public record StoredFile(String revision, String sha256, long bytes) {}
