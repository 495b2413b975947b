package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;

/** Writes describe JSON from short specifications such as {@code Name:string:80}. */
public final class Describes {
  private Describes() {}

  /** An ordinary object: the given fields, plus Id, IsDeleted and the audit stamps. */
  public static ObjectNode object(String name, String keyPrefix, String... fields) {
    Stream<String> system =
        Stream.of(
            "Id:id",
            "IsDeleted:boolean",
            "CreatedDate:datetime",
            "LastModifiedDate:datetime",
            "SystemModstamp:datetime");
    ObjectNode object = bare(name, keyPrefix, system.toArray(String[]::new));
    object.withArrayProperty("fields").addAll(Stream.of(fields).map(Describes::field).toList());
    return object.put("createable", true).put("updateable", true);
  }

  /** An object with the given fields alone, which only Salesforce writes. */
  public static ObjectNode bare(String name, String keyPrefix, String... fields) {
    ObjectNode object =
        Response.JSON.createObjectNode().put("name", name).put("label", label(name));
    object
        .put("keyPrefix", keyPrefix)
        .put("queryable", true)
        .put("replicateable", true)
        .put("custom", name.endsWith("__c"));
    object.putArray("fields").addAll(Stream.of(fields).map(Describes::readOnlyField).toList());
    return object;
  }

  /** Reads {@code name:type}, or {@code name:type:length}. */
  public static ObjectNode field(String specification) {
    String[] parts = specification.split(":", -1);
    boolean isId = parts[1].equals("id") || parts[1].equals("reference");
    int length = parts.length > 2 ? Integer.parseInt(parts[2]) : isId ? 18 : 0;
    ObjectNode field =
        Response.JSON.createObjectNode().put("name", parts[0]).put("label", label(parts[0]));
    field.put("type", parts[1]).put("length", length).put("custom", parts[0].endsWith("__c"));
    field.put("filterable", length <= 4099).put("sortable", length <= 255).put("nillable", true);
    if (parts[1].matches("double|currency|percent")) {
      field.put("precision", 18).put("scale", 2);
    }
    if (parts[1].equals("reference")) {
      field.put("relationshipName", parts[0].replaceFirst("Id$", "").replace("__c", "__r"));
      field.putArray("referenceTo").add(parts[0].replaceFirst("Id$", ""));
    }
    return field.put("createable", true).put("updateable", true);
  }

  public static ObjectNode readOnlyField(String specification) {
    return field(specification).put("createable", false).put("updateable", false);
  }

  /** A picklist whose values are all active, and are their own labels. */
  public static ObjectNode picklist(String name, List<String> values) {
    ObjectNode field = field(name + ":picklist:255");
    ArrayNode list = field.putArray("picklistValues");
    values.forEach(
        value -> list.addObject().put("value", value).put("label", value).put("active", true));
    return field;
  }

  /** A lookup such as {@code OwnerId} or {@code Partner__c}, to any of these objects. */
  public static ObjectNode lookup(String name, String... parents) {
    ObjectNode field = field(name + ":reference");
    Stream.of(parents).forEach(field.putArray("referenceTo")::add);
    return field;
  }

  private static String label(String name) {
    return name.replace("__c", "").replaceAll("(?<=[a-z])(?=[A-Z])|_", " ");
  }
}
