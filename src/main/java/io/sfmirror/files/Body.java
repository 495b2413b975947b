package io.sfmirror.files;

import org.jspecify.annotations.Nullable;

/**
 * The contents of a base64 field, as its row describes them.
 *
 * @param revision changes whenever the contents may have: the checksum, or else the row's stamp and
 *     the size
 * @param bytes null if Salesforce does not say
 * @param md5 null if Salesforce does not say
 */
public record Body(String revision, @Nullable Long bytes, @Nullable String md5) {}
