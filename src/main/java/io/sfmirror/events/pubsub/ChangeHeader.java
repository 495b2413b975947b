package io.sfmirror.events.pubsub;

import io.sfmirror.rows.Ids;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;

/**
 * What sfmirror takes from a change event. The values that follow the header lack the stamp, and
 * may be partial or a diff, so they are never read.
 *
 * @param recordIds several if one transaction made the same change to all of them
 */
record ChangeHeader(List<String> recordIds, String changeType, Instant committedAt) {
  private static final String FIELD = "ChangeEventHeader";

  /** The header's part of an event's schema. Throws if the event does not begin with one. */
  static Schema schemaIn(String eventSchema) {
    Schema.Field first = new Schema.Parser().parse(eventSchema).getFields().get(0);
    if (!first.name().equals(FIELD)) {
      throw new IllegalArgumentException("its schema does not begin with " + FIELD);
    }
    return first.schema();
  }

  /** Avro writes a record's fields one after another, so the payload begins with the header. */
  static ChangeHeader decode(Schema header, byte[] payload) throws IOException {
    GenericRecord values =
        new GenericDatumReader<GenericRecord>(header)
            .read(null, DecoderFactory.get().binaryDecoder(payload, null));
    return new ChangeHeader(
        ((List<?>) values.get("recordIds")).stream().map(Object::toString).toList(),
        values.get("changeType").toString(),
        Instant.ofEpochMilli((Long) values.get("commitTimestamp")));
  }

  /**
   * Empty if the event does not say which records have changed: after an overflow, or with a
   * wildcard such as 001*. A gap event, which lacks only the values, is as good as any other.
   */
  Optional<List<ChangeNotice>> notices() {
    if (changeType.equals("GAP_OVERFLOW")
        || recordIds.isEmpty()
        || !recordIds.stream().allMatch(Ids::usable)) {
      return Optional.empty();
    }
    boolean isDelete = changeType.equals("DELETE") || changeType.equals("GAP_DELETE");
    return Optional.of(
        recordIds.stream()
            .map(id -> new ChangeNotice(Ids.parse(id), committedAt, isDelete))
            .toList());
  }
}
