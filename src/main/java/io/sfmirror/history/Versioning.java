package io.sfmirror.history;

import io.sfmirror.describe.FieldDescription;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/**
 * How a commit turns its changes into versions.
 *
 * @param seenAt when a change counts as made, if no stamp has moved
 * @param now tells Salesforce's time when the versions are written. A stamp that is later is wrong,
 *     and counts as if it had not moved.
 * @param unversioned fields whose new values make no version, and are written into the current one
 * @param beingFilled fields for which a null in the current version is filled in, and makes no
 *     version. Any other change of theirs does make one.
 */
record Versioning(
    Instant seenAt,
    Supplier<Instant> now,
    List<FieldDescription> unversioned,
    List<FieldDescription> beingFilled) {}
