/:
  GET: {}
/datasets:
  POST: {}
/datasets/{key}:
  GET: {}
/datasets/{key}/remove:
  POST: {}
/scenarios/new:
  GET: {}
  POST: {}
/scenarios/preview:
  POST: {}
/scenarios:
  POST: {}
/datasets/{key}/scenario:
  GET: {}
/datasets/{key}/configure:
  GET: {}
  POST: {}
/experiments:
  GET: {}
/experiments/{id}:
  GET: {}
/experiments/{id}/cancel:
  POST: {}
/experiments/{id}/resume:
  POST: {}
/experiments/{id}/{file:path}:
  GET: {}
/compare:
  GET: {}
/grading:
  GET: {}
/grading/{case}/{run}:
  GET: {}
/grading/{case}/{run}/output:
  GET: {}
  POST: {}
/grading/{case}/{run}/agreement:
  GET: {}
/grading/{case}/{run}/freeze:
  POST: {}
/grading/{case}/{run}/{file:path}:
  GET: {}
/static:
  GET: {}
