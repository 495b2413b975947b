package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * One change event, before it is encoded.
 *
 * @param changeType as in Salesforce's header, such as UPDATE or GAP_OVERFLOW
 * @param fields the object's fields at the time, which make the event's schema
 * @param values by field name; an empty string for a field that was cleared
 */
public record ChangeEvent(
    String object,
    String changeType,
    List<String> recordIds,
    Instant committedAt,
    List<JsonNode> fields,
    Map<String, String> values) {}
