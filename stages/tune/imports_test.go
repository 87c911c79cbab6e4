package tune_test

import _ "assay/stages" // The tests use stages of other families.
