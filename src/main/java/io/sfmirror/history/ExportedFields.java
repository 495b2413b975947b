package io.sfmirror.history;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which of an object's fields an export has: the Id, and those that a user could set. */
final class ExportedFields {
  // Salesforce sets these. A describe shows that only to a user who may edit the object.
  private static final Set<String> SYSTEM_FIELDS =
      Set.of(
          ("IsDeleted MasterRecordId CreatedDate CreatedById LastModifiedDate LastModifiedById"
               + " SystemModstamp LastActivityDate LastViewedDate LastReferencedDate PhotoUrl"
               + " IsPersonAccount IsClosed IsWon ForecastCategory ExpectedRevenue"
               + " HasOpportunityLineItem HasOpenActivity HasOverdueTask FiscalQuarter FiscalYear"
               + " Fiscal LastStageChangeDate ClosedDate IsEmailBounced")
              .split(" "));

  private ExportedFields() {}

  static List<FieldDescription> of(ObjectDescription object) {
    boolean showsWhatIsWritable = object.fields().stream().anyMatch(FieldDescription::writable);
    Stream<FieldDescription> settable =
        object.fields().stream()
            .filter(
                field ->
                    !field.is(Column.ID)
                        && !field.calculated()
                        && !field.autoNumber()
                        && !field.isCompound()
                        && !field.isBlob())
            .filter(
                field ->
                    showsWhatIsWritable
                        ? field.writable() || !field.isStandard()
                        : !isPersonsName(object, field))
            // A user who may set audit fields on insert still cannot update them.
            .filter(
                field ->
                    !SYSTEM_FIELDS.contains(field.name())
                        || (field.writable()
                            && !field.name().matches("(Created|LastModified)(Date|ById)")));
    return Stream.concat(Stream.ofNullable(object.field(Column.ID)), settable).toList();
  }

  /**
   * Salesforce puts it together from FirstName and LastName. A company's account has a name of its
   * own.
   */
  private static boolean isPersonsName(ObjectDescription object, FieldDescription field) {
    return field.is("Name") && object.field("LastName") != null && !object.name().equals("Account");
  }
}
