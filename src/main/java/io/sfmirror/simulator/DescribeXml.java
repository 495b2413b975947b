package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.JsonNode;

/** Turns REST describes into SOAP ones, with the WSDL's required elements in the WSDL's order. */
final class DescribeXml {
  // A name alone is a boolean; # marks a number, ? a nillable text, ~ an optional one and * a list.
  private static final String SUMMARY =
      "activateable ?associateEntityType ?associateParentEntity createable custom customSetting"
          + " deepCloneable deletable deprecatedAndHidden feedEnabled hasSubtypes idEnabled"
          + " isInterface isSubtype ?keyPrefix ?label ?labelPlural layoutable mergeable mruEnabled"
          + " ?name queryable replicateable retrieveable searchable triggerable undeletable"
          + " updateable";
  private static final String BEFORE_FIELDS =
      "activateable ?associateEntityType ?associateParentEntity compactLayoutable createable custom"
          + " customSetting deepCloneable ?defaultImplementation deletable deprecatedAndHidden"
          + " feedEnabled";
  private static final String AFTER_FIELDS =
      "hasSubtypes idEnabled ?implementedBy ?implementsInterfaces isInterface isSubtype ?keyPrefix"
          + " ?label ?labelPlural layoutable mergeable mruEnabled ?name ?networkScopeFieldName"
          + " queryable replicateable retrieveable searchable";
  private static final String AFTER_SCOPES = "undeletable updateable ?urlDetail ?urlEdit ?urlNew";
  private static final String BEFORE_PICKLIST =
      "aggregatable aiPredictionField autoNumber #byteLength calculated ~calculatedFormula"
          + " caseSensitive ~compoundFieldName createable custom defaultedOnCreate"
          + " deprecatedAndHidden #digits filterable formulaTreatNullNumberAsZero groupable"
          + " idLookup ~inlineHelpText ?label #length ?name nameField nillable permissionable";
  private static final String AFTER_PICKLIST =
      "polymorphicForeignKey #precision queryByDistance *referenceTo ~relationshipName"
          + " restrictedPicklist #scale searchPrefilterable";

  private DescribeXml() {}

  static void summary(Xml xml, SimulatedObject object) {
    write(xml.raw("<sobjects>"), object.describe, SUMMARY).raw("</sobjects>");
  }

  static void full(Xml xml, SimulatedObject object) {
    write(xml.raw("<result>"), object.describe, BEFORE_FIELDS);
    for (JsonNode field : object.fields()) {
      write(xml.raw("<fields>"), field, BEFORE_PICKLIST);
      for (JsonNode value : field.path("picklistValues")) {
        write(xml.raw("<picklistValues>"), value, "active defaultValue ?label ?value")
            .raw("</picklistValues>");
      }
      write(xml, field, AFTER_PICKLIST).add("soapType", soapType(field.path("type").asText()));
      write(xml, field, "sortable ?type unique updateable").raw("</fields>");
    }
    write(xml, object.describe, AFTER_FIELDS);
    for (JsonNode scope : object.describe.path("supportedScopes")) {
      write(xml.raw("<supportedScopes>"), scope, "?label ?name").raw("</supportedScopes>");
    }
    write(xml, object.describe, AFTER_SCOPES).raw("</result>");
  }

  private static String soapType(String type) {
    return switch (type) {
      case "id", "reference" -> "tns:ID";
      case "address", "location", "json" -> "tns:" + type;
      case "boolean", "int", "long", "date", "time", "anyType" -> "xsd:" + type;
      case "double", "currency", "percent" -> "xsd:double";
      case "datetime" -> "xsd:dateTime";
      case "base64" -> "xsd:base64Binary";
      default -> "xsd:string";
    };
  }

  private static Xml write(Xml xml, JsonNode source, String elements) {
    for (String element : elements.split(" ", -1)) {
      char mark = element.charAt(0);
      String name = Character.isLetter(mark) ? element : element.substring(1);
      JsonNode value = source.path(name);
      if (mark == '#') {
        xml.add(name, value.asInt());
      } else if (mark == '*') {
        value.forEach(item -> xml.add(name, item.asText()));
      } else if (Character.isLetter(mark)) {
        xml.add(name, value.asBoolean());
      } else if (mark == '?' || value.isTextual()) {
        xml.add(name, value.textValue());
      }
    }
    return xml;
  }
}
