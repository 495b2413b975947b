package io.sfmirror.target;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of sfmirror_fields.
 *
 * @param referenceTo the objects that a lookup can lead to
 */
public record PublishedField(
    String object,
    String objectLabel,
    String field,
    String table,
    String column,
    String label,
    String type,
    List<String> referenceTo,
    @Nullable String formula,
    @Nullable String helpText,
    boolean hashed) {}
