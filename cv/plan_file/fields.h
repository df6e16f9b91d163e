// The fields of plans and processors in a file. Equal ones give equal JSON.

#ifndef TWINCV_CV_PLAN_FILE_FIELDS_H_
#define TWINCV_CV_PLAN_FILE_FIELDS_H_

#include "cv/json.h"
#include "twincv/plan_file.h"

namespace twincv::internal {

Json PlanFields(const PlanFile& file);
Json ProcessorFields(const Processor& processor);

// These throw a Refusal.
PlanFile ReadPlan(const Field& fields);
Processor ReadProcessor(const Field& fields);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PLAN_FILE_FIELDS_H_
