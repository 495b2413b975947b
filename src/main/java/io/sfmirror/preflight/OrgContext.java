package io.sfmirror.preflight;

import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.Describes;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.objects.ConfiguredObject;
import java.util.List;

/**
 * What a decision about one object can see of the others.
 *
 * @param configured all that the config selects
 * @param describes gives null for an object that has not been described so far
 */
public record OrgContext(
    List<ObjectSummary> org,
    List<ConfiguredObject> configured,
    Checkpoints checkpoints,
    Describes describes) {}
