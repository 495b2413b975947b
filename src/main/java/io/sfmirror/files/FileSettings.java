package io.sfmirror.files;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.Key;
import io.sfmirror.config.KeyGroup;
import io.sfmirror.config.Keys;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.Section;
import io.sfmirror.config.StoreLocation;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an object that has {@code blobs}.
 *
 * @param location the place for the contents of its base64 fields
 */
public record FileSettings(StoreLocation location) implements ObjectSettings.StoresBlobs {
  private static final Keys KEYS = new Keys().listedBefore("accept");
  private static final Key<String> BLOBS = KEYS.custom("blobs", StoreLocation::read);

  public static final KeyGroup<FileSettings> GROUP =
      KeyGroup.inEachObject(FileSettings.class, KEYS, FileSettings::read);

  private static @Nullable FileSettings read(Section section, KeyGroup.Context context) {
    if (requireNonNullElse(section.text(BLOBS), "").matches("(?i)true|yes|on")) {
      section.problem(BLOBS, "blobs takes the directory for the files, as in 'blobs: files'.");
      return null;
    }
    String location = section.isOff(BLOBS) ? null : section.find(BLOBS);
    return location == null ? null : new FileSettings(new StoreLocation(location, context.s3()));
  }

  /** Null unless the object has {@code blobs}. */
  public static @Nullable StoreLocation locationIn(ObjectSettings settings) {
    FileSettings files = settings.groups().find(GROUP);
    return files == null ? null : files.location();
  }
}
